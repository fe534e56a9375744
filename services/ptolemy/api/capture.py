"""/api/capture"""

from fastapi import APIRouter

from ptolemy.capture.service import Capture
from ptolemy.capture.turn import Captured, Turn
from ptolemy.capture.upkeep import Consolidated, Consolidation, Decay, Decayed, Upkeep
from ptolemy.http.caller import Caller


def router(capture: Capture, upkeep: Upkeep) -> APIRouter:
    routes = APIRouter(prefix="/api/capture", tags=["capture"])

    @routes.post("")
    async def capture_turn(caller: Caller, turn: Turn) -> Captured:
        """Keep one turn of a conversation, and the facts that the Brain finds in it."""
        return await capture.turn(caller, turn)

    @routes.post("/consolidate")
    async def consolidate(caller: Caller, asked: Consolidation) -> Consolidated:
        """Summarise what was captured, naming the source of each line."""
        return await upkeep.consolidate(caller, asked)

    @routes.post("/decay")
    async def decay(caller: Caller, asked: Decay) -> Decayed:
        """Archive what was captured and has lain idle. Nothing is deleted."""
        return await upkeep.decay(caller, asked)

    return routes
