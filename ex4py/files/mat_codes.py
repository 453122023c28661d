"""The numbers by which a version 5 MAT file names its parts, for the reader and the writer."""

# An element's type.
INT8, INT32, UINT32, DOUBLE, MATRIX, COMPRESSED, UTF16, UTF32 = 1, 5, 6, 9, 14, 15, 17, 18
# A matrix's class, and the flags that go with it.
CELL, STRUCT, CHAR, SPARSE = 1, 2, 4, 5
LOGICAL, COMPLEX = 0x200, 0x800
