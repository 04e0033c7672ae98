"""What stands between the user's work and anything that would drop it."""

from collections.abc import Callable
from functools import partial

from workbench.session.bench import EDIT, Bench
from workbench.session.events import Event
from workbench.session.history import History
from workbench.session.jobs import Action, JobKind, Jobs, Policy
from workbench.session.loading import PAGES
from workbench.session.questions import Question
from workbench.session.saving import SAVE, Autosaver, Saver

EXPORT = JobKind("Exporting", Policy.MUST_FINISH, outlives_document=True)


class Keeper:
    def __init__(
        self,
        bench: Bench,
        jobs: Jobs,
        saver: Saver,
        autosaver: Autosaver,
        failed: Event,
        asked: Event,
    ) -> None:
        self._bench = bench
        self._jobs = jobs
        self._saver = saver
        self._autosaver = autosaver
        self._failed = failed
        self._asked = asked
        self._next: tuple[tuple[JobKind, ...], Action] | None = None  # what it waits for; the step
        jobs.ended.connect(self._go_on)
        saver.saved.connect(lambda _: autosaver.update())

    def guard(self, proceed: Action, keeps_pages: bool = False) -> None:
        """Proceed once edits and saves have ended, and unsaved work is saved or given up.

        With `keeps_pages`, the step carries the pages over, so they are not at stake.
        """
        again = partial(self.guard, proceed, keeps_pages)
        self._when_done((EDIT, SAVE), lambda: self._check(proceed, again, keeps_pages))

    def quit(self, close: Action) -> None:
        """As `guard`, but exports finish first, and the autosave goes."""

        def leave() -> None:
            self._jobs.cancel_where(lambda kind: kind.policy is not Policy.MUST_FINISH)
            self._autosaver.discard()
            self._jobs.after(SAVE, close)

        again = partial(self.quit, close)
        self._when_done((EDIT, SAVE, EXPORT), lambda: self._check(leave, again, False))

    def quit_unasked(self, close: Action) -> None:
        """For a signal. Unsaved work stays in the autosave, which the next launch offers."""

        def leave() -> None:
            self._autosaver.update()
            self._jobs.after(SAVE, close)

        self._autosaver.update()  # at once, in case the process is not given long
        self._when_done((EDIT, SAVE, EXPORT), leave)

    def export(self, title: str, write: Callable[[], object]) -> None:
        """Write a file in the background. Quitting waits for it."""

        def fail(problem: str) -> None:
            self._next = None  # the window stays, so that the message is seen
            self._failed(problem)

        self._jobs.start(EXPORT, write, on_error=fail, title=title)

    def offer_to_stop_exports(self) -> None:
        if self._jobs.busy(EXPORT):
            text = "A file is still being written. If you stop it, nothing is written."
            self._asked(
                Question(text, {"Stop": lambda: self._jobs.cancel(EXPORT)}, "Let it finish")
            )

    def _when_done(self, kinds: tuple[JobKind, ...], step: Action) -> None:
        """A later step takes the place of one that still waits."""
        self._next = (kinds, step)
        self._go_on()

    def _go_on(self) -> None:
        if self._next is None:
            return
        kinds, step = self._next
        if not self._jobs.busy(*kinds):
            self._next = None
            step()

    def _check(self, proceed: Action, again: Action, keeps_pages: bool) -> None:
        history = self._bench.history
        if keeps_pages:
            at_stake = history.unsaved_apart_from_pages
        else:
            at_stake = history.unsaved or self._jobs.busy(PAGES)
        if not at_stake:
            proceed()
            return
        answers = {
            "Save": lambda: self._jobs.after(PAGES, lambda: self._saver.save(then=again)),
            "Discard": lambda: self._discard(history, proceed, again),
        }
        self._asked(Question("There is unsaved work. Save it as a project first?", answers))

    def _discard(self, asked_about: History, proceed: Action, again: Action) -> None:
        if self._bench.history is asked_about:
            proceed()
        else:
            again()
