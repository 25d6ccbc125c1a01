// The port list of every engine. docs/reference/hardware.md gives the rules.
// verilator lint_off UNUSEDSIGNAL
input  logic         clk_i,
input  logic         rst_i,

output logic [7:0]   id_o,
output logic [23:0]  features_o,

input  logic         reg_write_i,
input  logic [9:0]   reg_address_i,
input  logic [31:0]  reg_data_i,
output logic [31:0]  reg_data_o,

input  logic         start_i,
input  logic [15:0]  command_i,
input  logic [23:0]  out_length_i,
output logic         busy_o,
output logic         setup_o,
output logic         starved_o,

input  logic         in_valid_i,
output logic         in_ready_o,
input  logic [127:0] in_data_i,
input  logic [4:0]   in_bytes_i,
input  logic         in_last_i,

output logic         out_valid_o,
input  logic         out_ready_i,
output logic [127:0] out_data_o
// verilator lint_on UNUSEDSIGNAL
