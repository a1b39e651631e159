"""Find the label, or the number, in an answer that a language model wrote."""

from glue_core.intake.free_text.finding import Extracted, compiled, extract
from glue_core.intake.free_text.words import check_answers, own_words

__all__ = ["Extracted", "check_answers", "compiled", "extract", "own_words"]
