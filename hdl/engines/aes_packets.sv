// Follows the stream of descriptors and texts that the rings send, and says what the AES engine is
// to do in each cycle. docs/reference/hardware.md gives a descriptor's layout.
//
// Whatever a descriptor holds, each beat of text gives one of output, and one result follows.
module aes_packets (
    input  logic         clk_i,
    input  logic         rst_i,

    input  logic         in_valid_i,
    output logic         in_ready_o,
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

    // The block that is due, if any: of associated data, of text, or one of the engine's own.
    output logic         associated_o,
    output logic         text_o,
    output logic         hash_key_o,
    output logic         closing_o,
    output logic         result_o,
    input  logic         block_ready_i
);
  `include "aes_registers.svh"

  logic [15:0] associated_bytes_q, text_bytes_q;
  logic header_q, drains_q, ended, is_key, is_whole, is_gcm;

  assign is_key = command_o[AesCommandStep+:AesCommandStepBits] == AesCommandStepKey;
  assign is_whole = command_o[AesCommandStep+:AesCommandStepBits] == AesCommandStepData;
  assign is_gcm = command_o[AesCommandMode+:AesCommandModeBits] == AesCommandModeGcm;

  // A number of bytes, as GCM wants it: in bits, and big-endian.
  function automatic logic [63:0] in_bits(input logic [15:0] bytes);
    in_bits = {bytes[4:0], 3'b0, bytes[12:5], 5'b0, bytes[15:13], 40'b0};
  endfunction

  assign lengths_o = {in_bits(text_bytes_q), in_bits(associated_bytes_q)};
  assign in_ready_o = header_q || takes_first_o || takes_second_o ||
      ((associated_o || text_o) && block_ready_i);
  assign ended = in_valid_i && in_last_i && (takes_second_o || ((associated_o || text_o) && block_ready_i));

  logic key_q, whole_q, hashes_q;

  // One of the states is set at a time.
  always_ff @(posedge clk_i) begin
    if (header_q) {text_bytes_q, associated_bytes_q, command_o} <= {in_data_i[63:32], in_data_i[15:0]};
    {key_q, whole_q, hashes_q} <= {is_key, is_whole && is_gcm, is_gcm && !is_key};

    header_q <= header_q ? !in_valid_i : result_o && block_ready_i;
    settles_o <= settles_o ? !settled_i : header_q && in_valid_i;
    takes_first_o <= takes_first_o ? !in_valid_i : settles_o && settled_i;
    takes_second_o <= takes_second_o ? !in_valid_i : takes_first_o && in_valid_i && !hashes_q;
    associated_o <= associated_o ? !(in_valid_i && block_ready_i) :
        takes_first_o && in_valid_i && hashes_q;
    text_o <= !ended && (text_o || (in_valid_i && (takes_second_o || (associated_o && block_ready_i))));
    drains_q <= drains_q ? in_flight_i : ended && key_q;
    loads_key_o <= drains_q && !in_flight_i;
    hash_key_o <= hash_key_o ? !block_ready_i : loads_key_o;
    closing_o <= closing_o ? !block_ready_i : ended && whole_q;
    result_o <= result_o ? !block_ready_i :
        (ended && !key_q && !whole_q) || ((hash_key_o || closing_o) && block_ready_i);

    if (rst_i) begin
      {settles_o, takes_first_o, takes_second_o, associated_o, text_o} <= '0;
      {drains_q, loads_key_o, hash_key_o, closing_o, result_o} <= '0;
      header_q <= 1'b1;
    end
  end
endmodule
