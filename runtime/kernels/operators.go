package kernels

// operator is what graphs may call by name.
type operator struct {
	run func(*call)
	// A letter gives the type of each input and output: f float32, l int64, b uint8.
	inputs, outputs string
	// example makes the inputs of a tiny case.
	example func(*examples) []tensor
}

// packedLinear is in the name of each operator that reads what [Choice.Pack] makes.
const packedLinear = "PackedLinear"

var operators = map[string]operator{
	// x, then each layer's weight and bias → each layer's y
	"Int8Linear":         {linear{}.run, "fff", "f", (*examples).linear},
	"Int8LinearTriple":   {linear{}.run, "fffffff", "fff", thrice((*examples).linear)},
	"GeluInt8Linear":     {linear{gelu: true}.run, "fff", "f", (*examples).linear},
	packedLinear:         {linear{packed: true}.run, "fbf", "f", (*examples).packedLinear},
	"PackedLinearTriple": {linear{packed: true}.run, "fbfbfbf", "fff", thrice((*examples).packedLinear)},
	"GeluPackedLinear":   {linear{packed: true, gelu: true}.run, "fbf", "f", (*examples).packedLinear},
	// x, weight, g → the gradients of x, weight and bias, the norms of the second's parts
	"Int8LinearGradient":     {linear{}.gradient, "fff", "ffff", (*examples).linearGradient},
	"GeluInt8LinearGradient": {linear{gelu: true}.gradient, "fff", "ffff", (*examples).linearGradient},
	// query, key, value, windows, places, [mask table, mask rows], [g] → context, or the three gradients
	"Attention":               {attention, "fffll", "f", (*examples).attention},
	"MaskedAttention":         {attention, "fffllfl", "f", (*examples).maskedAttention},
	"AttentionGradient":       {attentionGradient, "fffllf", "fff", withGradient((*examples).attention)},
	"MaskedAttentionGradient": {attentionGradient, "fffllflf", "fff", withGradient((*examples).maskedAttention)},
	// two addends, gain, epsilon, then bias → y, or g → the gradients of their sum, gain and bias
	"AddLayerNorm":         {addLayerNorm, "fffff", "f", (*examples).layerNorm},
	"AddLayerNormGradient": {addLayerNormGradient, "fffff", "fff", withGradient((*examples).norm)},
	// x, [g] → y, or the gradient of x
	"Gelu":         {gelu, "f", "f", (*examples).states},
	"GeluGradient": {geluGradient, "ff", "f", withGradient((*examples).states)},
	// x, table, rows → x · table[rows]
	"Mask": {mask, "ffl", "f", (*examples).mask},
	// table, index, g → the gradient of table[index]
	"SumRows": {sumRows, "flf", "f", withGradient((*examples).lookup)},
	// weight, first, second, gradient, clip, step size, epsilon, kept, betas → weight, first, second
	"AdamW": {adamW(2), "fffffffff", "fff", (*examples).adamW},
	// the same, with both moments in one tensor
	"PairedAdamW": {adamW(1), "ffffffff", "ff", (*examples).pairedAdamW},
}
