"""The stage between selecting and tabulating: select, ask, remember, join."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from batch_reader.service.answers import filling, themes
from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.reading_replies import OTHER
from batch_reader.service.answers.remembering import key_of
from batch_reader.service.answers.respondent import Failure
from batch_reader.service.answers.rounds import Pending, Round
from batch_reader.service.answers.sending import Request, Sender, model_failed
from batch_reader.service.db.calls import in_steps
from batch_reader.service.errors import Explained, InvalidRequest
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.functions import Function
from batch_reader.service.query.operators import EQUALS
from batch_reader.service.query.query import Query
from batch_reader.service.reading.store import HAS
from batch_reader.service.table.exports import BatchRead, Export
from batch_reader.service.table.nearest import nearest_names
from batch_reader.service.table.replies import Replies, Reply
from batch_reader.service.table.run import Result, evenly


@dataclass
class Asking:
    read_batch: BatchRead
    query: Query
    question: PutQuestion
    sender: Sender
    replies: Replies = field(default_factory=Replies)
    _last: Round = field(init=False)
    _drawn: Round | None = None  # Those whose free answers give the themes, until these are known.
    _call_key: str = ""

    def select(
        self,
        output: object = None,
        *,
        offset: int = 0,
        on_page: Callable[[], object] = lambda: None,
    ) -> None:
        """Finds who is asked, and takes what is remembered. It makes no request.

        `output` is whatever else tells this call from another with the same query.
        """
        question, replies, sender = self.question, self.replies, self.sender
        replies.kind, replies.is_many, replies.usage = question.kind, question.is_many, sender.usage
        replies.fill = self._column_to_fill()
        # With no replies yet, so that a wrong query is refused before it is paid for.
        export = self.join()
        result, positions = export.result, export.result.batch.store.positions
        replies.selected = replies.wanted = [positions[row] for row in result.drawn]
        self._call_key = self._key(result, [self.query.given, repr(output)])
        if offset:  # A later page asks nobody, so that its rows do not shift.
            sender.last_start = 0
        else:
            sender.is_a_repeat = sender.memory.forget(self._call_key)
        if replies.fill:
            cells = result.batch.counted(replies.fill)
            replies.wanted = [positions[row] for row in result.drawn if cells.values[row] is None]
            question = filling.question_for(replies.fill, cells, question)
        elif question.is_many:
            question = self._with_its_themes(result, on_page)
        self._last = Round(self.read_batch, question, sender, replies)
        self._last.select(replies.wanted, on_page)
        if self.pending:
            self._require_known_names(export)

    @property
    def pending(self) -> list[Pending]:
        return self._last.pending

    @property
    def for_the_themes(self) -> list[Pending]:
        """The requests that come before those."""
        if self._drawn is None or not self.pending:
            return []
        return [*self._drawn.pending, Pending([], 0, themes.ROUGH_TOKENS)]

    @property
    def requests(self) -> list[Pending]:
        return [*self.for_the_themes, *self.pending]

    @property
    def size(self) -> str:
        tokens = int(float(f"{sum(request.tokens for request in self.requests):.2g}"))
        more = f", {len(self.for_the_themes)} requests for their themes" if self._drawn else ""
        return f"{len(self.pending):,} reports{more} and about {tokens:,} tokens"

    async def ask(self) -> None:
        try:
            if self._drawn is None or (self.pending and await self._find_themes(self._drawn)):
                await self._last.ask()
        except Explained as failure:
            await self._remember_the_call(str(failure))
            raise
        if cause := self.replies.commonest_failure:
            await self._remember_the_call(cause)

    def join(self) -> Export:
        return Export.of(self.read_batch, self.query, self.replies)

    async def _remember_the_call(self, cause: str) -> None:
        await in_steps(partial(self.sender.memory.keep, self._call_key, Failure(cause)))

    def _key(self, result: Result, about: object) -> str:
        batch, question = result.batch.store.snapshot.batch, self.question
        asked = [
            batch.id,
            question.text,
            question.is_many,
            question.fill and question.fill.spelling,
        ]
        return key_of(batch.user_id, self.sender.respondent.identity, (), [asked, about])

    def _column_to_fill(self) -> Column | None:
        """With choices, a value that is none of them is a gap too."""
        column, spellings = self.question.fill, self.question.spellings
        if column is None or not spellings or self.question.is_many:
            return column
        return column.read_as(Function("choice", spellings))

    def _with_its_themes(self, result: Result, on_page: Callable[[], object]) -> PutQuestion:
        """A part of a batch takes the themes of the whole, if those are known."""
        early = sorted(
            comparison.text
            for condition in self.query.conditions
            if not any(column.needs_an_answer for column in condition.columns)
            for comparison in condition.comparisons
        )
        # A running batch gets new themes until it has enough reports to draw from.
        reports = min(sum(result.batch.store[HAS[built_in.REPORT]]), themes.MAX_DRAWN)
        selections = ([early, self.query.sample], [early, 0], [[], 0])
        draws = [self._key(result, ["drawn", reports, selection]) for selection in selections]
        question, memory = self.question, self.sender.memory
        drawn_before = map(memory.recall_positions, dict.fromkeys(draws))
        earlier = (self._drawing(positions, on_page) for positions in drawn_before)
        known = list(filter(None, map(self._themes_of, earlier)))
        if question.spellings:  # Themes that are passed back as they were cost nothing.
            return self._asking_for(question.spellings) if question.spellings in known else question
        if known:
            return self._asking_for(known[0])
        positions = evenly(self.replies.wanted, themes.MAX_DRAWN)
        memory.keep_positions(draws[0], positions)
        drawn = self._drawing(positions, on_page)
        if found := self._themes_of(drawn):
            return self._asking_for(found)
        self._drawn = drawn
        return question  # Nothing is remembered for it, so it serves to count the requests.

    def _drawing(self, positions: Sequence[int], on_page: Callable[[], object]) -> Round:
        """The round in which these reports give their free answers."""
        form = "a short answer of up to six words"
        free = replace(self.question, spellings=(), form=form)
        drawn = Round(self.read_batch, free, self.sender, Replies())
        drawn.select(positions, on_page)
        return drawn

    def _themes_of(self, drawn: Round) -> tuple[str, ...]:
        key = themes.key_for(drawn.keys)
        found = self.sender.memory.recall([key]).get(key)
        return found.answers if isinstance(found, Reply) else ()

    def _asking_for(self, found: Sequence[str]) -> PutQuestion:
        self.replies.themes = list(found)
        return replace(self.question, spellings=(*found, OTHER))

    async def _find_themes(self, drawn: Round) -> bool:
        """False if the time ran out first."""
        await drawn.ask()
        if not self.sender.may_send:
            return False
        replies = [reply for _, reply in sorted(drawn.replies.by_position.items())]
        if not replies:
            raise model_failed(drawn.replies.commonest_failure)
        if not any(reply.answers for reply in replies):
            why = f"None of the {len(replies)} that were drawn does. Give choices, or narrow"
            raise InvalidRequest("question", "one that the reports answer", why)
        messages = themes.messages_for(self.question.text, replies)
        found = await self.sender.outcome_of(
            Request(themes.key_for(drawn.keys), messages, themes.read_themes)
        )
        if isinstance(found, Failure):
            raise model_failed(found.cause)
        if found is None:
            return False
        self._last.question = self._asking_for(found.answers)
        await in_steps(partial(self._last.select, self.replies.wanted))
        return True

    def _require_known_names(self, export: Export) -> None:
        """A hint about a misspelt name would come only after it is paid for."""
        question, fill = self._last.question, self.replies.fill
        absent = {
            column.name: export.notes.nearest[column.name]
            for column in self.query.columns
            if column.name in export.notes.nearest and not (fill and column.names == fill.names)
        }
        if fill and not self.question.text and export.result.batch.lacks(fill.read_as(None)):
            nearest = self.read_batch(lambda snapshot: nearest_names(snapshot, fill.names[0]))
            if nearest:
                why = f"Try {nearest[0]}, or give a question to ask every report"
                raise InvalidRequest("fill", f"a field that a report has, not {fill.name}", why)
        for name, nearest in absent.items():
            advice = f"; try {nearest[0]}" if nearest else ""
            why = f"No report has {name[:60]}{advice}. None was asked"
            raise InvalidRequest("each column", "one that the reports have", why)
        for comparison in self.query.comparisons:
            is_of_the_answer = comparison.subjects[0].built_in is built_in.ANSWER
            if question.choices and is_of_the_answer and comparison.operator.test == EQUALS:
                for value in filter(None, comparison.values):
                    if question.choices.named(value) is None:
                        listed = ", ".join(question.choices.shown)[:400]
                        raise InvalidRequest("where", f"about one of the choices: {listed}")
