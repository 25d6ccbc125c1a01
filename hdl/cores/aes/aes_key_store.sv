// One 128-bit key for each slot, written a column at a time. `key_o` is that of the slot which was
// asked for in the cycle before.
module aes_key_store #(
    parameter int Slots = 1
) (
    input  logic         clk_i,
    input  logic [  3:0] write_columns_i,
    input  logic [127:0] write_key_i,
    // verilator lint_off UNUSEDSIGNAL
    input  logic [  3:0] write_slot_i,
    input  logic [  3:0] slot_i,
    // verilator lint_on UNUSEDSIGNAL
    output logic [127:0] key_o
);
  genvar c;
  generate
    for (c = 0; c < 4; c++) begin : gen_column
      logic [31:0] key_q;
      assign key_o[32*c+:32] = key_q;

      if (Slots == 1) begin : gen_register
        always_ff @(posedge clk_i) if (write_columns_i[c]) key_q <= write_key_i[32*c+:32];
      end else begin : gen_memory
        localparam int Bits = $clog2(Slots);
        (* no_rw_check *) logic [31:0] words[Slots]  /* synthesis ramstyle = "MLAB, no_rw_check" */;

        always_ff @(posedge clk_i) begin
          if (write_columns_i[c]) words[write_slot_i[Bits-1:0]] <= write_key_i[32*c+:32];
          key_q <= words[slot_i[Bits-1:0]];
        end
      end
    end
  endgenerate
endmodule
