import io

from hypothesis import given
from hypothesis import strategies as st

from allennlp_slu.pipeline.requests import arriving_lines


class Trickle(io.BytesIO):
    def __init__(self, content, size):
        super().__init__(content)
        self.size = size

    def read1(self, size):
        return super().read1(self.size)


@given(st.text("aé明\r\n\u2028 "), st.integers(1, 7))
def test_lines_do_not_depend_on_how_the_bytes_arrive(text, size):
    stream = Trickle(text.encode("utf-8-sig"), size)
    lines = [line for lines in arriving_lines(stream) for line in lines]
    assert lines == [line.decode() for line in text.encode().splitlines()]
