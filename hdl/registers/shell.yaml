doc: The same in every design. A request is set up in `SOURCE` to `OUT_LENGTH` and queued by `SUBMIT`.
constants:
  MAGIC: 0x4f464c01
  QUEUE_DEPTH: 4
  PIO_WORDS: 16
  ALIGNMENT: 32
  WINDOW_BYTES: 0x1000
  RING_ENTRIES: 256
  RING_ADDRESS_BITS: 48
  DESCRIPTOR_BYTES: 64
  DESCRIPTOR_HEAD_BYTES: 16
  DESCRIPTOR_VALID: 0x8000
  COMPLETION_BYTES: 16
  PACKET_COMMAND: 0x8000
registers:
  IDENTITY: {offset: 0x00, access: read, doc: "`MAGIC`, whose low byte is the version of this map."}
  CONFIG:
    offset: 0x04
    access: read
    doc: How the shell was built.
    fields:
      DMA: {bit: 0, doc: "There is a DMA. If not, data goes through `PIO_IN` and `PIO_OUT`."}
      RINGS: {bit: 1, doc: "There are [rings](hardware.md#the-rings)."}
      COHERENT: {bit: 2, doc: "The DMA goes through the CPU's caches, which then need no care."}
      BUS_BYTES: {bit: 8, bits: 8, doc: The width of the DMA port.}
      ADDRESS_BITS: {bit: 16, bits: 8, doc: The width of its addresses.}
  BUILD_HASH: {offset: 0x08, words: 2, access: read, doc: "Of the sources and parameters, low word first."}
  CONTROL:
    offset: 0x10
    access: write
    doc: Each bit that is set acts once.
    fields:
      ABORT: {bit: 0, doc: "Drops all requests, empties the rings, ends the bursts under way, resets the engines and halts."}
      RESUME: {bit: 1, doc: Ends a halt and clears its cause. Ignored while `DRAINING`.}
      CLEAR_COUNTERS: {bit: 2, doc: Clears the counters and the checksum.}
      ACKNOWLEDGE: {bit: 3, doc: Clears `EVENT`.}
  STATUS:
    offset: 0x14
    access: read
    doc: What the shell is doing.
    fields:
      PENDING: {bit: 0, bits: 3, doc: Requests that are queued or running.}
      RING_BUSY: {bit: 3, doc: Descriptors are waiting or running.}
      HALTED: {bit: 4, doc: "Requests are dropped: after a reset, an abort, a bus error or a bad descriptor."}
      DRAINING: {bit: 5, doc: "Halted, but bursts are still under way."}
      BUS_ERROR: {bit: 6, doc: The memory answered with an error.}
      EVENT: {bit: 7, doc: "A request is done, the ring has run empty, or a halt has finished draining."}
      PIO_ROOM: {bit: 8, bits: 5, doc: Words that `PIO_IN` can take.}
      BAD_DESCRIPTOR: {bit: 13, doc: A descriptor broke a rule.}
      PIO_READY: {bit: 16, bits: 5, doc: Words that `PIO_OUT` holds.}
      RING_DONE: {bit: 22, bits: 9, doc: "Descriptors whose output and completion are in memory, modulo twice `RING_ENTRIES`."}
  INTERRUPT:
    offset: 0x18
    access: read-write
    doc: The interrupt is a level, active high.
    fields:
      ENABLE: {bit: 0, doc: The line follows `EVENT`.}
  SOURCE: {offset: 0x20, words: 2, access: write, doc: "The input's address, a multiple of `ALIGNMENT`, low word first."}
  DESTINATION: {offset: 0x28, words: 2, access: write, doc: "The output's address, likewise."}
  IN_LENGTH: {offset: 0x30, access: write, doc: "Bytes of input, below 2²⁴."}
  OUT_LENGTH: {offset: 0x34, access: write, doc: "Bytes of output, below 2²⁴."}
  SUBMIT:
    offset: 0x38
    access: write
    doc: Queues a request. It is ignored if `QUEUE_DEPTH` are pending.
    fields:
      COMMAND: {bit: 0, bits: 16, doc: The engine's command.}
      SLOT: {bit: 16, bits: 3, doc: The engine.}
      SINK: {bit: 19, doc: The output goes to the sink.}
      SKIP: {bit: 20, bits: 6, doc: "Leading bytes that the sink ignores, as it has had them before."}
  PIO_IN: {offset: 0x40, access: write, doc: "The running request's next word of input, padded to a multiple of 16 bytes."}
  PIO_OUT: {offset: 0x44, access: read, doc: "Takes its next word of output, padded likewise."}
  ENGINES:
    offset: 0x60
    words: 8
    access: read
    doc: One word for each slot, zero if it is empty.
    fields:
      ID: {bit: 0, bits: 8, doc: The kind of engine.}
      FEATURES: {bit: 8, bits: 24, doc: What this build of it supports.}
  BYTES_IN: {offset: 0x80, words: 2, access: read, doc: "Bytes that engines took. Counters have 48 bits, low word first; read them between requests."}
  BYTES_OUT: {offset: 0x88, words: 2, access: read, doc: Bytes that engines delivered.}
  SINK_BYTES: {offset: 0x90, words: 2, access: read, doc: Bytes that the sink took.}
  COMPUTE_CYCLES: {offset: 0x98, words: 2, access: read, doc: Cycles of requests that are in none of the next three.}
  INPUT_STALL_CYCLES: {offset: 0xa0, words: 2, access: read, doc: Cycles spent waiting for input.}
  OUTPUT_STALL_CYCLES: {offset: 0xa8, words: 2, access: read, doc: Cycles spent waiting for output to be taken or to reach memory.}
  SETUP_CYCLES: {offset: 0xb0, words: 2, access: read, doc: "Cycles spent starting a request, or on the engine's set-up."}
  SINK_CHECKSUM: {offset: 0xb8, access: read, doc: "The CRC-32 of the sink's bytes, as zlib computes it."}
  RING_BASE: {offset: 0xc0, words: 2, access: write, doc: "The address of the descriptors, a multiple of 4 KiB. The completions follow them."}
  RING_FIRST: {offset: 0xc8, words: 2, access: write, doc: "No buffer of a descriptor may start below this multiple of 4 KiB."}
  RING_END: {offset: 0xd0, words: 2, access: write, doc: Nor end beyond this one.}
  RING_SLOT: {offset: 0xd8, access: write, doc: The engine that the rings feed. Write these four only while `RING_BUSY` is clear.}
  RING_DOORBELL: {offset: 0xdc, access: write, doc: "The descriptors that have been written since the last halt, modulo twice `RING_ENTRIES`."}
