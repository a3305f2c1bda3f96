package kernels

// operator is what graphs may call by name.
type operator struct {
	run func(*call)
	// A letter gives the type of each input and output: f float32, l int64, b uint8.
	inputs, outputs string
	// example makes the inputs of a tiny case.
	example func(*examples) []tensor
}

// The "work" outputs are scratch memory, which the runtime's arena thereby reuses.
var operators = map[string]operator{
	// x, weight, bias → y, work
	"Int8Linear":   {int8Linear, "fff", "fb", (*examples).linear},
	"PackedLinear": {packedLinear, "fbf", "fb", (*examples).packedLinear},
	// g, x, weight → the gradients of x, weight and bias, the norms of the second's parts, work
	"Int8LinearGradient": {int8LinearGradient, "fff", "ffffb", (*examples).linearGradient},
	// query, key, value, windows, places, [mask table, mask rows], [g] → context, or the three gradients
	"Attention":               {attention, "fffll", "f", (*examples).attention},
	"MaskedAttention":         {attention, "fffllfl", "f", (*examples).maskedAttention},
	"AttentionGradient":       {attentionGradient, "fffllf", "fff", withGradient((*examples).attention)},
	"MaskedAttentionGradient": {attentionGradient, "fffllflf", "fff", withGradient((*examples).maskedAttention)},
	// x, gain, epsilon, then bias → y, or g → the gradients of x, gain and bias, work
	"LayerNorm":         {layerNorm, "ffff", "f", (*examples).layerNorm},
	"LayerNormGradient": {layerNormGradient, "ffff", "ffff", withGradient((*examples).norm)},
	// x, [g] → y, or the gradient of x
	"Gelu":         {gelu, "f", "f", (*examples).states},
	"GeluGradient": {geluGradient, "ff", "f", withGradient((*examples).states)},
	// x, table, rows → x · table[rows]
	"Mask": {mask, "ffl", "f", (*examples).mask},
	// table, index, g → the gradient of table[index]
	"SumRows": {sumRows, "flf", "f", withGradient((*examples).lookup)},
	// x → Σ x², work
	"SumSquares": {sumSquares, "f", "ff", (*examples).states},
	// weight, first, second, gradient, clip, step size, epsilon, kept, betas → weight, first, second
	"AdamW": {adamW, "fffffffff", "fff", (*examples).adamW},
}
