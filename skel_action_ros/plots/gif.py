"""An animated GIF written a frame at a time. Pillow's `save_all` would hold every frame."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

from skel_action_ros.arrays import U8
from skel_action_ros.atomic import replacing

_TINTS = np.array([1.0, 0.55, 0.15])
_UNCHANGED = 255


def write_gif(
    pictures: Iterable[U8], colours: Sequence[str], milliseconds: int, path: Path
) -> None:
    """Write RGB `pictures` (height, width, 3), drawn in `colours` on white, as a looping GIF.

    Each frame stores only the pixels that changed.
    """
    inks = np.array([ImageColor.getrgb(colour) for colour in colours])
    tints = (255 - (255 - inks[:, None]) * _TINTS[:, None]).astype(int).ravel().tolist()
    palette = Image.new("P", (1, 1))
    palette.putpalette([255, 255, 255, *tints] + tints[:3] * (255 - len(tints) // 3))
    last = None
    with replacing(path) as file:
        for picture in pictures:
            image = Image.fromarray(picture).quantize(palette=palette, dither=0)  # type: ignore[arg-type]
            pixels = np.asarray(image)
            box = (0, 0, *image.size)
            options = {"duration": milliseconds, "disposal": 1, "transparency": _UNCHANGED}
            if last is None:
                options["loop"] = 0  # Pillow 9.0 writes it with the frame, later ones in the header
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            else:
                box = Image.fromarray(pixels != last).getbbox() or (0, 0, 1, 1)
                image = Image.fromarray(np.where(pixels == last, np.uint8(_UNCHANGED), pixels))
            file.writelines(GifImagePlugin.getdata(image.crop(box), box[:2], **options))
            last = pixels
        file.write(b";")
