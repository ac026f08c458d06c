"""The one hook by which a result is shown. Computation imports no other presentation."""

import html
import importlib
from typing import Any, ClassVar


class Result:
    """Its module in `present/` has `text` and `record`, and `plot` if it can be drawn."""

    presenter: ClassVar[str]

    def _present(self, form: str, *arguments: Any) -> Any:
        module = importlib.import_module(f"{__package__}.present.{self.presenter}")
        return getattr(module, form)(self, *arguments)

    def __str__(self) -> str:
        return str(self._present("text"))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="line-height: 1.35; overflow-x: auto">{html.escape(str(self))}</pre>'

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, ready for JSON."""
        return dict(self._present("record"))


class Worded:
    """A text of a result, which the function of the same name in its presenter writes."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: Result | None, owner: type) -> str:
        return "" if result is None else str(result._present(self._name))
