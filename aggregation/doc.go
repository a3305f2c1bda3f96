// Package aggregation is the aggregated source view of Hu et al. (ACL 2021). It weighs the
// sources by language, sentence or word, and gives the loss that makes this view and the
// target view agree.
package aggregation
