"""Forward addition (Zekic-Susac, Bensic and Sarlija 2005): one pass over the columns, in order."""

from autonn.strategies.messages import Plan, Scored
from autonn.strategies.strategy import Strategy


class Forward(Strategy):
    """Each architecture makes its own selection, and all advance side by side.

    The first column is forced in, and a column stays if the loss is no worse with it.
    """

    def plan(self) -> Plan[None]:
        spec, self.stage = self.spec, "forward"
        shapes = spec.space.representatives(spec.effort.population // 2)
        first = spec.keep or (0,)
        held: list[Scored] = yield from self.score(spec.candidate(first, s) for s in shapes)
        for column in (i for i in spec.free if i not in first):
            self.generation += 1
            open_ = [i for i, each in enumerate(held) if len(each.genome.inputs) < spec.cap]
            tried = yield from self.score(
                spec.candidate((*held[i].genome.inputs, column), shapes[i]) for i in open_
            )
            for i, each in zip(open_, tried, strict=True):
                if each.loss <= held[i].loss:
                    held[i] = each
        if spec.cap == spec.n_inputs:
            yield from self.score(spec.candidate(range(spec.n_inputs), s) for s in shapes)
