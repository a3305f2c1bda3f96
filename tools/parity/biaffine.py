"""The parser in PyTorch: a sentence at a time, and with the whole table of relations for every head."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

from parity.reference import Distribution, Example, Reference, mix

ARC, RELATION = 500, 100
Weights = dict[str, Tensor]


def random_layers(shapes: dict[str, tuple[int, int]]) -> Weights:
    weights = {}
    for name, (rows, columns) in shapes.items():
        weights[f"parser.{name}.weight"] = 0.3 * torch.randn(rows, columns) / columns**0.5
        weights[f"parser.{name}.bias"] = 0.05 * torch.randn(rows)
    return weights


def random_relations(labels: int) -> Weights:
    return random_layers({"relation": (labels * RELATION, RELATION), "relation_prior": (labels, RELATION)})


def random_parser(hidden: int, labels: int) -> Weights:
    shapes = {"dependent": (ARC, hidden), "head": (ARC, hidden), "arc": (ARC, ARC), "roles": (2 * RELATION, hidden)}
    return random_layers(shapes) | random_relations(labels)


def dense(weights: Weights, name: str, x: Tensor) -> Tensor:
    return linear(x, weights[f"parser.{name}.weight"], weights[f"parser.{name}.bias"])


def relation_logits(weights: Weights, roles: Tensor, heads: list[int]) -> Tensor:
    dependents, candidates = roles[1:, :RELATION], roles[:, RELATION:]
    bilinear = weights["parser.relation.weight"].view(-1, RELATION, RELATION)
    table = torch.einsum("id,lhd,jh->ijl", dependents, bilinear, candidates)
    table = table + candidates @ weights["parser.relation.bias"].view(-1, RELATION).T
    return table[range(len(heads)), heads] + dense(weights, "relation_prior", dependents)


@dataclass
class ParserReference(Reference):
    """The tagger serves as the encoder; its own head is not used."""

    parser: Weights
    source_relations: list[Weights]

    def distributions(self, example: Example, states: Tensor, logits: Tensor, trust: Tensor) -> list[Distribution]:
        dependents = dense(self.parser, "arc", gelu(dense(self.parser, "dependent", states[1:])))
        scores = dependents @ gelu(dense(self.parser, "head", states)).T
        itself = torch.eye(len(states), dtype=torch.bool)[1:]
        log_heads = scores.masked_fill(itself, -1e9).log_softmax(-1)
        source_heads = [soft.probabilities for soft in example.soft]

        heads = example.heads or mix(trust, source_heads).argmax(-1).tolist()
        log_relations = relation_logits(self.parser, gelu(dense(self.parser, "roles", states)), heads).log_softmax(-1)
        source_relations = []
        for k, soft in enumerate(example.soft):
            assert soft.roles is not None
            own = relation_logits(self.source_relations[k], soft.roles, heads).softmax(-1)
            source_relations.append(self.align(k, own, log_relations.detach().exp()))
        return [(log_heads, source_heads, example.heads), (log_relations, source_relations, example.gold)]

    def weights(self) -> Weights:
        return {name: weight for name, weight in super().weights().items() if "classifier" not in name} | self.parser
