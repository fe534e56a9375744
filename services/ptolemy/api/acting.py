"""The `subject_id` parameter, by which a caller who acts for people reaches one person's personal observations."""

from typing import Annotated

from fastapi import Depends, Query

from ptolemy.access import Principal
from ptolemy.http.caller import Caller
from ptolemy.text import Name


async def _acting(
    caller: Caller, subject_id: Annotated[Name | None, Query(description="By default the caller.")] = None
) -> Principal:
    return caller.acting_for(subject_id)


Acting = Annotated[Principal, Depends(_acting)]
