// The int8 product. A task multiplies a block of left's rows by one group of right's.
#include <math.h>

#include "packed.h"
#include "vector.h"

enum {
	TILE_ROWS = 8, // with three panels of right, 24 sums in registers
	TILE_PANELS = GROUP / PANEL,
	BLOCK_BYTES = 600 << 10, // a block stays in the second-level cache while the groups pass it
};

static int64_t block_rows(Packed left) {
	int64_t blocks = parts(left.rows * left.depth, BLOCK_BYTES);
	return round_up(parts(left.rows, blocks), PANEL);
}

int64_t pv_product_tasks(const Product *product) {
	return parts(product->left.rows, block_rows(product->left)) * parts(product->right.rows, GROUP);
}

// add_products adds four bytes of one left row, times four of each right row, to that row's sums.
// With intrinsics, compilers copy the sums between registers at every step.
#define add_products(sums, left, right)                                                              \
	__asm__("vpbroadcastd %3, %%zmm31\n"                                                             \
	        "vpdpbusd %4, %%zmm31, %0\n vpdpbusd %5, %%zmm31, %1\n vpdpbusd %6, %%zmm31, %2"         \
	        : "+v"(sums[0]), "+v"(sums[1]), "+v"(sums[2])                                            \
	        : "m"(*(const uint8_t(*)[4])(left)), "v"(right[0]), "v"(right[1]), "v"(right[2]) : "xmm31")

// multiply_tile returns the sums of its results' squares. It also asks for the memory
// at ahead, stride bytes further at each step.
static Vector multiply_tile(const Product *product, int64_t row, int64_t column, const uint8_t *ahead, int64_t stride) {
	const Packed left = product->left, right = product->right;
	const int64_t panel_bytes = PANEL * left.depth, width = right.rows, rows = left.rows - row;
	const uint8_t *a = left.bytes + row / PANEL * panel_bytes + row % PANEL * 4, *b = right.bytes + column * right.depth;
	float *result = product->result + row * width + column;

	__m512i sums[TILE_ROWS][TILE_PANELS];
	UNROLLED(int i = 0; i < TILE_ROWS; i++) {
		UNROLLED(int p = 0; p < TILE_PANELS; p++) {
			sums[i][p] = _mm512_loadu_si512(right.offsets + column + p * PANEL);
			_mm_prefetch(result + i * width + p * PANEL, _MM_HINT_T1);
		}
	}
	for (int64_t at = 0; at < panel_bytes; at += 64, ahead += stride) {
		__m512i quads[TILE_PANELS];
		UNROLLED(int p = 0; p < TILE_PANELS; p++) quads[p] = _mm512_loadu_si512(b + p * panel_bytes + at);
		_mm_prefetch(ahead, _MM_HINT_T1);
		UNROLLED(int i = 0; i < TILE_ROWS; i++) add_products(sums[i], a + at + 4 * i, quads);
	}
	Vector squares[TILE_PANELS] = {};
	UNROLLED(int p = 0; p < TILE_PANELS; p++) {
		int64_t first = column + p * PANEL;
		Vector scales = _mm512_loadu_ps(right.scales + first);
		Vector bias = product->bias ? load(product->bias + first, width - first) : splat(0);
		UNROLLED(int i = 0; i < TILE_ROWS; i++) {
			Vector value = _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[i][p]) * scales, splat(left.scales[row + i]), bias);
			if (i < rows) store(result + i * width + p * PANEL, width - first, value);
			squares[p] += value * value; // padding is zeros, where there is no bias
		}
	}
	return squares[0] + squares[1] + squares[2];
}

void pv_multiply(const Product *product, int64_t task) {
	const Packed right = product->right;
	int64_t groups = parts(right.rows, GROUP), block = block_rows(product->left);
	int64_t first = task / groups * block, end = least(first + block, product->left.rows);
	// The thread's next task is most often the next group. Each tile fetches a share of it.
	const uint8_t *next = right.bytes + (task + 1) % groups * GROUP * right.depth;
	int64_t stride = least(64, parts(GROUP * 4, parts(end - first, TILE_ROWS)));
	Vector squares = splat(0);
	for (int64_t row = first; row < end; row += TILE_ROWS, next += stride * right.depth / 4) {
		squares += multiply_tile(product, row, task % groups * GROUP, next, stride);
	}
	if (product->norms) product->norms[task] = sqrtf(total(squares));
}
