"""Contact sheets and animations."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageColor, ImageSequence

from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.plots import drawing, stick_figure
from skel_action_ros.plots.gif import write_gif
from skel_action_ros.synthetic import perform


def where(image, colour):
    """The rows and columns of the pixels of exactly that colour."""
    return np.nonzero((np.asarray(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=-1))


def test_a_sheet_shows_a_raised_right_arm_high_on_the_left(tmp_path):
    joints = perform("high_arm_wave")[45:46]
    joints[:, j.LEFT_KNEE] = np.nan
    drawing.contact_sheet(Frames.of_person([0.0], joints), tmp_path / "a.png", r"$\nonsense$")
    with Image.open(tmp_path / "a.png") as sheet:
        front = sheet.crop((0, 0, sheet.width, sheet.height // 2))
    right, left = where(front, stick_figure.RIGHT), where(front, stick_figure.LEFT)
    assert right[0].min() < left[0].min() - 30
    assert right[1].mean() < left[1].mean()


@pytest.mark.parametrize("count", [0, 3])
def test_a_sheet_of_nobody_is_refused(tmp_path, count):
    frames = Frames.of_person(np.arange(count), np.full((count, 15, 3), np.nan))
    with pytest.raises(SkelActionError, match="nobody is seen"):
        drawing.contact_sheet(frames, tmp_path / "a.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", ["wave", "signal_someone_to_come_here", "W" * 100])
@pytest.mark.parametrize("x", [0.0, 0.95])
def test_a_label_is_moved_or_shrunk_but_never_cut(words, x):
    figure = Figure(figsize=(4, 1), dpi=100)
    text = figure.text(x, 0.5, "")
    FigureCanvasAgg(figure).draw()
    drawing.fit(text, words, 21, 20, 380)
    left, right = text.get_window_extent().intervalx
    assert text.get_text() == words and 19.9 < left < right < 380.1
    assert (text.get_fontsize() == 21) == (words == "wave")


def test_a_gif_reads_back_as_it_was_drawn(tmp_path):
    pictures = np.full((4, 20, 30, 3), 255, np.uint8)
    for index, picture in enumerate(pictures):
        picture[5:9, 4 * index : 4 * index + 6] = ImageColor.getrgb(stick_figure.LEFT)
    write_gif(pictures, [stick_figure.INK, stick_figure.LEFT], 70, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.info["duration"], gif.info["loop"]) == (70, 0)
        read = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert np.array_equal(read, pictures)
