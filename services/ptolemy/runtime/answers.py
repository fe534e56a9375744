"""Joins the answer service to the search, the admission and the models."""

from ptolemy.admission.tickets import Admission
from ptolemy.answer.chat import Answers
from ptolemy.answer.service import AnswerService
from ptolemy.llm.models import Models
from ptolemy.memory.overview import Overview
from ptolemy.retrieval.search import Search
from ptolemy.settings import Settings


def make_answers(
    search: Search, overview: Overview, admission: Admission, models: Models, settings: Settings
) -> Answers:
    return Answers(AnswerService(search, overview, admission, models, settings.answer), settings.default_project)
