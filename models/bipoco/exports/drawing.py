from bipoco.drawing import Colour, clock_text, draw_text

__all__ = ["Colour", "clock_text", "draw_text"]
