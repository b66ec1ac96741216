"""Forward addition (Zekic-Susac, Bensic and Sarlija 2005): one pass over the columns, in order."""

from autonn.strategies.messages import Entry
from autonn.strategies.strategy import Plan, Strategy


class Forward(Strategy):
    """Each architecture makes its own selection, and all advance side by side.

    The first column is forced in, and a column stays if the loss is no worse with it.
    """

    def plan(self) -> Plan[None]:
        brief, self.stage = self.brief, "forward"
        shapes = brief.space.representatives(brief.effort.population // 2)
        first = brief.keep or (0,)
        held: list[Entry] = yield from self.score(brief.candidate(first, s) for s in shapes)
        for column in (i for i in brief.free if i not in first):
            self.generation += 1
            open_ = [i for i, entry in enumerate(held) if len(entry.genome.inputs) < brief.cap]
            tried = yield from self.score(
                brief.candidate((*held[i].genome.inputs, column), shapes[i]) for i in open_
            )
            for i, entry in zip(open_, tried, strict=True):
                if entry.loss <= held[i].loss:
                    held[i] = entry
        if brief.cap == brief.n_inputs:
            yield from self.score(brief.candidate(range(brief.n_inputs), s) for s in shapes)
