"""The multi-view loss in PyTorch, written from its equations and not from polyview's graph."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

TINY = 1e-8

# The target view's log-probabilities, each source's probabilities, and the gold columns if there are any.
Distribution = tuple[Tensor, list[Tensor], list[int] | None]


def mix(trust: Tensor, sources: list[Tensor]) -> Tensor:
    return torch.einsum("ik,kil->il", trust, torch.stack(sources))


@dataclass
class SoftLabels:
    probabilities: Tensor  # [words, the source's labels]
    states: Tensor  # [1 + words, hidden], the sentence's first
    roles: Tensor | None = None  # a parser's, [1 + words, 200]; its probabilities are [words, 1 + words]


@dataclass
class Example:
    words: list[str]
    gold: list[int] | None
    soft: list[SoftLabels]
    heads: list[int] | None = None


@dataclass
class Terms:
    source: float
    target: float
    consensus: float
    entropy: float
    consensus_trains_aggregator: bool


@dataclass
class Reference:
    task: str
    level: str
    labels: list[str]
    source_labels: list[list[str]]
    tokenizer: Any
    tagger: Any
    aggregator: dict[str, Tensor]

    def loss(self, batch: list[Example], terms: Terms) -> Tensor:
        words = [example.words for example in batch]
        inputs = self.tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        outputs = self.tagger(**inputs, output_hidden_states=True)
        total = torch.zeros((), dtype=torch.float64)
        for row, example in enumerate(batch):
            firsts = [inputs.word_to_tokens(row, word).start for word in range(len(example.words))]
            states = outputs.hidden_states[-1][row, [0, *firsts]]
            trust = self.trust(example, states.detach())
            if self.level != "lang":
                total = total + terms.entropy * (trust * (trust + TINY).log()).sum()
            for log_target, sources, gold in self.distributions(example, states, outputs.logits[row, firsts], trust):
                aggregated = mix(trust, sources)
                teacher = aggregated if terms.consensus_trains_aggregator else aggregated.detach()
                total = total + terms.consensus * (teacher * ((teacher + TINY).log() - log_target)).sum()
                if gold is not None:
                    at_gold = (torch.arange(len(firsts)), torch.tensor(gold))
                    total = total - terms.source * (aggregated[at_gold] + TINY).log().sum()
                    total = total - terms.target * log_target[at_gold].sum()
        return total

    def distributions(self, example: Example, states: Tensor, logits: Tensor, trust: Tensor) -> list[Distribution]:
        log_target = logits.log_softmax(-1)
        sources = [self.align(k, soft.probabilities, log_target.detach().exp()) for k, soft in enumerate(example.soft)]
        return [(log_target, sources, example.gold)]

    def weights(self) -> dict[str, Tensor]:
        """Names the trained weights as polyview does."""
        prefix = self.tagger.base_model_prefix + "."
        return {name.removeprefix(prefix): weight for name, weight in self.tagger.named_parameters()} | self.aggregator

    def trust(self, example: Example, states: Tensor) -> Tensor:
        words = len(example.words)
        if self.level == "lang":
            scores = self.aggregator["aggregator.lang"].expand(words, -1)
        else:
            columns = []
            for k, soft in enumerate(example.soft):
                weight = self.aggregator[f"aggregator.attention.{k}"]
                score = torch.einsum("id,de,ie->i", states, weight, soft.states) / weight.shape[1] ** 0.5
                columns.append(score[1:] if self.level == "sub" else score[:1].expand(words))
            scores = torch.stack(columns, -1)
        return scores.softmax(-1)

    def align(self, k: int, probabilities: Tensor, target: Tensor) -> Tensor:
        """Moves a source into the target's labels, and fills in those that it lacks."""
        known = [self.labels.index(label) for label in self.source_labels[k]]
        unknown = [label for label in range(len(self.labels)) if label not in known]
        aligned = torch.zeros_like(target)
        aligned[:, known] = probabilities
        if self.task == "ner":
            shared = [self.labels.index("O"), *unknown]
            shares = target[:, shared] / target[:, shared].sum(-1, keepdim=True)
            aligned[:, shared] = aligned[:, shared[:1]] * shares
        else:
            aligned *= 1 - target[:, unknown].sum(-1, keepdim=True)
            aligned[:, unknown] = target[:, unknown]
        return aligned
