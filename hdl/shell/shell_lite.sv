// The AXI4-Lite port. It serves one access at a time: a write in three cycles, a read in five.
module shell_lite (
    input  logic        clk_i,
    input  logic        rst_i,

    // verilator lint_off UNUSEDSIGNAL
    input  logic [14:0] s_axil_awaddr,
    input  logic [14:0] s_axil_araddr,
    // verilator lint_on UNUSEDSIGNAL
    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    output logic [ 1:0] s_axil_bresp,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,

    output logic [ 2:0] window_o,
    output logic [ 9:0] address_o,
    output logic [ 7:0] write_o,      // a bit for each window
    output logic [31:0] write_data_o,
    output logic        read_o,       // `read_data_i` is taken, two cycles after the address came
    input  logic [31:0] read_data_i
);
  localparam logic [1:0] Okay = 2'b00, SlaveError = 2'b10;

  logic busy_q, reading_q, wrote_last_q, writes;

  // When both wait, writes and reads take turns.
  assign writes = s_axil_awvalid && s_axil_wvalid && !(s_axil_arvalid && wrote_last_q);
  assign s_axil_wready = s_axil_awready;
  assign s_axil_rresp = Okay;

  always_ff @(posedge clk_i) begin
    s_axil_awready <= 1'b0;
    s_axil_arready <= 1'b0;
    write_o <= '0;
    if (!busy_q && writes) begin
      {window_o, address_o} <= s_axil_awaddr[14:2];
      write_data_o <= s_axil_wdata;
      // No register can take part of a word.
      write_o <= {7'b0, &s_axil_wstrb} << s_axil_awaddr[14:12];
      s_axil_bresp <= &s_axil_wstrb ? Okay : SlaveError;
      s_axil_awready <= 1'b1;
      wrote_last_q <= 1'b1;
      busy_q <= 1'b1;
    end else if (!busy_q && s_axil_arvalid) begin
      {window_o, address_o} <= s_axil_araddr[14:2];
      s_axil_arready <= 1'b1;
      wrote_last_q <= 1'b0;
      busy_q <= 1'b1;
    end

    reading_q <= s_axil_arready;
    read_o <= reading_q;
    if (read_o) s_axil_rdata <= read_data_i;
    s_axil_rvalid <= read_o || (s_axil_rvalid && !s_axil_rready);
    s_axil_bvalid <= s_axil_awready || (s_axil_bvalid && !s_axil_bready);
    if ((s_axil_rvalid && s_axil_rready) || (s_axil_bvalid && s_axil_bready)) busy_q <= 1'b0;

    if (rst_i) begin
      {s_axil_awready, s_axil_bvalid, s_axil_arready, s_axil_rvalid} <= '0;
      {busy_q, reading_q, wrote_last_q, read_o, write_o} <= '0;
    end
  end
endmodule
