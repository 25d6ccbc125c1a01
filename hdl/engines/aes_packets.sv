// Follows the stream of descriptors and texts that the rings send, and says what the AES engine is
// to do in each cycle. docs/reference/hardware.md gives a descriptor's layout.
//
// Whatever a descriptor holds, each beat of text gives one of output, and one result follows.
module aes_packets (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         start_i,  // of the rings' turn. After a reset, every beat passes.

    input  logic         in_valid_i,
    // The beat is taken at once, or is a block for the cipher.
    output logic         consumes_o,
    output logic         passes_o,
    // verilator lint_off UNUSEDSIGNAL
    input  logic [127:0] in_data_i,
    // verilator lint_on UNUSEDSIGNAL
    input  logic         in_last_i,

    // These two hold for the whole descriptor.
    output logic [ 15:0] command_o,
    output logic [127:0] lengths_o,

    // The engine changes over to the command, which may have to wait for the blocks in flight.
    output logic         settles_o,
    input  logic         settled_i,
    // The descriptor's two other beats.
    output logic         takes_first_o,
    output logic         takes_second_o,
    // It expands the key that those hold, once no block is in flight.
    output logic         loads_key_o,
    input  logic         in_flight_i,

    // The block that is due, if any: of text, or one of the engine's own.
    output logic         own_block_o,
    output logic         text_o,
    output logic         hash_key_o,
    output logic         closing_o,
    output logic         result_o,
    input  logic         block_ready_i
);
  `include "aes_registers.svh"

  logic [15:0] associated_bytes_q, text_bytes_q;
  logic header_q, associated_q, drains_q, ended, is_key, is_whole, is_gcm;

  assign is_key = command_o[AesCommandStep+:AesCommandStepBits] == AesCommandStepKey;
  assign is_whole = command_o[AesCommandStep+:AesCommandStepBits] == AesCommandStepData;
  assign is_gcm = command_o[AesCommandMode+:AesCommandModeBits] == AesCommandModeGcm;

  // A number of bytes, as GCM wants it: in bits, and big-endian.
  function automatic logic [63:0] in_bits(input logic [15:0] bytes);
    in_bits = {bytes[4:0], 3'b0, bytes[12:5], 5'b0, bytes[15:13], 40'b0};
  endfunction

  assign lengths_o = {in_bits(text_bytes_q), in_bits(associated_bytes_q)};

  // One state is set at a time. The engine's handshakes hang on the last three, which sum some up.
  logic header_d, settles_d, first_d, second_d, associated_d, text_d;
  logic drains_d, hash_key_d, closing_d, result_d;
  logic key_q, whole_q, hashes_q, is_off_q;

  assign ended = in_valid_i && in_last_i &&
      (takes_second_o || ((associated_q || text_o) && block_ready_i));
  assign header_d = header_q ? !in_valid_i : result_o && block_ready_i;
  assign settles_d = settles_o ? !settled_i : header_q && in_valid_i;
  assign first_d = takes_first_o ? !in_valid_i : settles_o && settled_i;
  assign second_d = takes_second_o ? !in_valid_i : takes_first_o && in_valid_i && !hashes_q;
  assign associated_d = associated_q ? !(in_valid_i && block_ready_i) :
      takes_first_o && in_valid_i && hashes_q;
  assign text_d = !ended &&
      (text_o || (in_valid_i && (takes_second_o || (associated_q && block_ready_i))));
  assign drains_d = drains_q ? in_flight_i : ended && key_q;
  assign hash_key_d = hash_key_o ? !block_ready_i : loads_key_o;
  assign closing_d = closing_o ? !block_ready_i : ended && whole_q;
  assign result_d = result_o ? !block_ready_i :
      (ended && !key_q && !whole_q) || ((hash_key_o || closing_o) && block_ready_i);

  always_ff @(posedge clk_i) begin
    if (header_q) begin
      command_o <= in_data_i[15:0];
      {text_bytes_q, associated_bytes_q} <= in_data_i[8*AesBodyLengths+:32];
    end
    {key_q, whole_q, hashes_q} <= {is_key, is_whole && is_gcm, is_gcm && !is_key};

    {header_q, settles_o, takes_first_o, takes_second_o} <= {header_d, settles_d, first_d, second_d};
    {associated_q, text_o, drains_q} <= {associated_d, text_d, drains_d};
    {hash_key_o, closing_o, result_o} <= {hash_key_d, closing_d, result_d};
    loads_key_o <= drains_q && !in_flight_i;
    consumes_o <= header_d || first_d || second_d;
    passes_o <= associated_d || text_d || is_off_q;
    own_block_o <= hash_key_d || closing_d || result_d;

    if (rst_i || start_i) begin
      {settles_o, takes_first_o, takes_second_o, associated_q, text_o} <= '0;
      {drains_q, loads_key_o, hash_key_o, closing_o, result_o, own_block_o} <= '0;
      {header_q, consumes_o, passes_o, is_off_q} <= rst_i ? 4'b0011 : 4'b1100;
    end
  end
endmodule
