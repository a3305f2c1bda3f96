// Operands of an int8 product, result[i][j] = Σ_k left[i][k] · right[j][k].
#pragma once
#include <stdbool.h>

#include "operator.h"

enum {
	PANEL = 16,     // rows that are stored together
	GROUP = 48,     // rows are padded to this: the width of a tile of the result
	ROTATION = 128, // elements that are rotated together
	STRIP = 192,    // columns that one task packs
};

// Packed is a matrix [rows, depth] in int8, with a scale per row. Its bytes are
// [panel][depth / 4][PANEL][4], since one instruction multiplies four at a time.
// That instruction wants one side unsigned, so a left operand is stored plus 128.
typedef struct {
	int64_t rows, depth; // depth includes its padding
	bool left;
	float *scales;
	int32_t *offsets; // of a right operand: what cancels the other side's 128
	uint8_t *bytes;
} Packed;

static inline int64_t packed_size(Packed p) { return round_up(p.rows, GROUP) * (8 + p.depth); }

// place_packed lays an operand out at memory, and returns what follows it.
static inline uint8_t *place_packed(Packed *p, uint8_t *memory) {
	int64_t rows = round_up(p->rows, GROUP);
	p->scales = (float *)memory;
	p->offsets = (int32_t *)memory + rows;
	p->bytes = memory + 8 * rows;
	return memory + packed_size(*p);
}

static inline Packed rotated_operand(int64_t rows, int64_t width, bool left) {
	return (Packed){.rows = rows, .depth = round_up(width, ROTATION), .left = left};
}
static inline int64_t panels_of(Packed p) { return round_up(p.rows, GROUP) / PANEL; }
static inline int64_t strips_of(Packed p) { return parts(p.rows, STRIP); }

// pv_pack_rows fills one panel from the rows of source. The depth is a multiple of ROTATION.
void pv_pack_rows(Tensor source, Packed into, int64_t panel, bool rotate);
// pv_pack_columns fills one strip from the columns of source, and gives their sums if asked.
void pv_pack_columns(Tensor source, Packed into, int64_t strip, float *sums);

// Product is the job of pv_multiply. bias, one for each row of right, may be NULL.
typedef struct {
	Packed left, right;
	const float *bias;
	float *result;
	float *norms; // if not NULL, gets the norm of each task's part of the result
} Product;

int64_t pv_product_tasks(const Product *product);
void pv_multiply(const Product *product, int64_t task);

int64_t pv_packed_weight_size(int64_t rows, int64_t width);
void pv_pack_weight(float *weight, int64_t rows, int64_t width, void *memory);
