// A digest behind AXI4-Lite: write a block, start, poll, read. Its channels are ready by turns.
module only_registers (
    input s_axi_aclk, s_axi_aresetn,
    input [7:0] s_axi_awaddr, s_axi_araddr,
    input [31:0] s_axi_wdata,
    input [3:0] s_axi_wstrb,
    input s_axi_awvalid, s_axi_wvalid, s_axi_bready, s_axi_arvalid, s_axi_rready,
    output s_axi_awready, s_axi_wready, s_axi_arready,
    output reg s_axi_bvalid, s_axi_rvalid,
    output reg [31:0] s_axi_rdata,
    output [1:0] s_axi_bresp, s_axi_rresp
);
  reg [31:0] block[0:15], state, data;
  reg [15:0] blocks;
  reg [7:0] address;
  reg [4:0] word;
  reg [2:0] turn;
  reg has_address, has_data;

  assign {s_axi_bresp, s_axi_rresp} = 0;
  assign s_axi_awready = turn[0] && !has_address;
  assign s_axi_wready = turn[1] && !has_data;
  assign s_axi_arready = turn[2] && !s_axi_rvalid;

  always @(posedge s_axi_aclk) begin
    turn <= {turn[1:0], turn[2] ^ turn[1]};
    if (s_axi_awvalid && s_axi_awready) {has_address, address} <= {1'b1, s_axi_awaddr};
    if (s_axi_wvalid && s_axi_wready) {has_data, data} <= {&s_axi_wstrb, s_axi_wdata};
    if (s_axi_bready) s_axi_bvalid <= 0;
    if (s_axi_rready) s_axi_rvalid <= 0;
    if (word < 16) {word, state} <= {word + 5'd1, {state[26:0], state[31:27]} + block[word[3:0]]};
    if (has_address && has_data) begin
      {has_address, has_data, s_axi_bvalid} <= 1;
      if (address[6]) block[address[5:2]] <= data;
      else {word, state, blocks} <= {5'd0, data[1] ? 48'd1 : {state, blocks + 16'd1}};
    end
    if (s_axi_arvalid && s_axi_arready) begin
      s_axi_rvalid <= 1;
      s_axi_rdata  <= s_axi_araddr == 4 ? word[4] : s_axi_araddr[2] ? {blocks, 16'hdead} : state;
    end
    if (!s_axi_aresetn) {has_address, has_data, s_axi_bvalid, s_axi_rvalid, word, turn} <= 8'h81;
  end
endmodule
