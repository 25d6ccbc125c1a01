// The write-only key and IV of both ChaCha20 engines. The IV's counter is kept in the core.
module chacha20_key_registers #(
    parameter logic [9:0] KeyAddress = 10'd0,
    parameter logic [9:0] IvAddress  = 10'd8
) (
    input logic        clk_i,
    input logic        reg_write_i,
    input logic [9:0]  reg_address_i,
    input logic [31:0] reg_data_i,

    output logic [255:0] key_o,
    output logic [63:0]  nonce_o,
    output logic [1:0]   counter_write_o
);
  assign counter_write_o[0] = reg_write_i && reg_address_i == IvAddress;
  assign counter_write_o[1] = reg_write_i && reg_address_i == IvAddress + 10'd1;

  always_ff @(posedge clk_i) begin
    if (reg_write_i) begin
      for (int i = 0; i < 8; i++) begin
        if (reg_address_i == KeyAddress + 10'(i)) key_o[32*i+:32] <= reg_data_i;
      end
      for (int i = 0; i < 2; i++) begin
        if (reg_address_i == IvAddress + 10'(2 + i)) nonce_o[32*i+:32] <= reg_data_i;
      end
    end
  end
endmodule
