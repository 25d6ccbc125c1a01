doc: >-
  The adapter around a [described core](described.md). Writing `BEGIN` arms it, and the next request starts the
  core's steps. The requests then bring the associated data and the text. The one with the last byte lasts until the steps end.
id: 48
registers:
  KEY: {offset: 0x00, words: 16, access: write, doc: The key. Its first word clears the others.}
  IV: {offset: 0x40, words: 8, access: write, doc: The IV.}
  TAG: {offset: 0x80, words: 16, access: write, doc: The tag that a message to be decrypted came with.}
  RESULT: {offset: 0xc0, words: 16, access: read, doc: The digest or tag.}
  LENGTH: {offset: 0x100, words: 2, access: write, doc: "Bytes of text, below 2⁴⁸. The low word clears the high one."}
  BEGIN:
    offset: 0x108
    access: write
    doc: The rest of what a message is.
    fields:
      ASSOCIATED: {bit: 0, bits: 16, doc: Bytes of associated data.}
      ALGORITHM: {bit: 16, bits: 4, doc: "Its place in the variant's `algorithms`, from 0."}
      DECRYPT: {bit: 20, doc: The text is ciphertext.}
features:
  WORD_BYTES: {bit: 0, bits: 16, doc: "A cipher's requests are multiples of this, but for a message's last."}
