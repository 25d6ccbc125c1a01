// The port list of both AES block ciphers. Byte 0 of a key or block is bits 7:0.
input  logic         clk_i,
input  logic         rst_i,

// A key is loaded for one direction, while no block is in flight. key_i holds while key_busy_o.
// key_select_i takes the size and direction without a key, for a slot that was loaded with them.
input  logic         key_load_i,
input  logic         key_select_i,
input  logic [255:0] key_i,
input  logic [1:0]   key_size_i,  // 0, 1, 2 for 128, 192, 256 bits
input  logic         key_decrypt_i,
output logic         key_busy_o,
// Of a load or a block. It holds from the cycle before, and blocks of any slots may be in flight.
// verilator lint_off UNUSEDSIGNAL
input  logic [3:0]   key_slot_i,
// verilator lint_on UNUSEDSIGNAL

// Blocks are offered from the cycle after key_load_i or key_select_i at the earliest.
input  logic         in_valid_i,
output logic         in_ready_o,
input  logic [127:0] in_data_i,

output logic         out_valid_o,
input  logic         out_ready_i,
output logic [127:0] out_data_o
