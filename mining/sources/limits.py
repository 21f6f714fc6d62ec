"""The sizes that bound memory and time. docs/inputs.md states them."""

MB = 2**20

BATCH_BYTES = 4 * MB
BATCH_RECORDS = 20_000  # where records are read one at a time

DOCUMENT_BYTES = 2 * MB
WORD_CHARACTERS = 5_000  # a paragraph of Chinese or Thai has no spaces
RECORD_BYTES = 16 * MB
JSON_DEPTH = 200
JSON_OBJECT_BYTES = 64 * MB  # an object is held whole; a top-level array is streamed
JSON_VALUES = 5_000_000
FEED_BYTES = 32 * MB
UNPACKED_BYTES = 512 * MB
WORKBOOK_PACKING_RATIO = 100
