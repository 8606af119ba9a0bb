"""Sizes past which input is refused. Each is well above real use."""

MAX_PEOPLE = 64  # tracked at once
MAX_BODIES = 256  # in one message or frame
MAX_MESSAGE_BYTES = 4 * 2**20
MAX_RATE = 500.0  # frames a second, by their stamps
MAX_MODEL_BYTES = 512 * 2**20  # unpacked
MAX_LABELS = 256
MAX_LABEL_LENGTH = 100  # characters
MAX_POINTING_RANGE = 10.0  # metres from the hand to a spot that is pointed at
