doc: Hands its input back. It has no registers.
id: 1
