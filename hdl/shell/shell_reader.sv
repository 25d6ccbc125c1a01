// The DMA's read half.
module shell_reader #(
    parameter int BusBits = 64,
    parameter int AddressBits = 32
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   flush_i,
    input  logic                   start_i,
    input  logic [AddressBits-1:0] address_i,
    input  logic [           23:0] length_i,
    input  logic                   enable_i,
    output logic                   quiet_o,
    output logic                   free_o,

    output logic                   word_valid_o,
    input  logic                   word_ready_i,
    output logic [    BusBits-1:0] word_data_o,

    output logic [AddressBits-1:0] m_axi_araddr,
    output logic [            7:0] m_axi_arlen,
    output logic                   m_axi_arvalid,
    input  logic                   m_axi_arready,
    input  logic [    BusBits-1:0] m_axi_rdata,
    input  logic                   m_axi_rlast,
    input  logic                   m_axi_rvalid
);
  // Sixteen bursts, which keep an engine fed through 200 cycles of latency.
  localparam int Depth = 256;

  logic [BusBits-1:0] oldest;
  logic stored, advance, unused_issue, unused_ready;

  // A block RAM's output comes too late in the cycle to pass through any logic.
  assign advance = !word_valid_o || word_ready_i;
  always_ff @(posedge clk_i) begin
    if (advance) {word_valid_o, word_data_o} <= {stored, oldest};
    if (flush_i) word_valid_o <= 1'b0;
  end

  shell_bursts #(
      .BusBits(BusBits),
      .AddressBits(AddressBits),
      .FirstCredit(Depth)
  ) u_bursts (
      .clk_i,
      .rst_i,
      .flush_i,
      .start_i,
      .address_i,
      .length_i,
      .enable_i,
      .credit_i (word_valid_o && word_ready_i),
      .retire_i (m_axi_rvalid && m_axi_rlast),
      .issue_o  (unused_issue),
      .quiet_o,
      .free_o,
      .valid_o  (m_axi_arvalid),
      .ready_i  (m_axi_arready),
      .address_o(m_axi_araddr),
      .len_o    (m_axi_arlen)
  );

  shell_fifo #(
      .Bits (BusBits),
      .Depth(Depth)
  ) u_fifo (
      .clk_i,
      .rst_i      (flush_i),
      .in_valid_i (m_axi_rvalid),
      .in_ready_o (unused_ready),
      .in_data_i  (m_axi_rdata),
      .out_valid_o(stored),
      .out_ready_i(advance),
      .out_data_o (oldest)
  );
endmodule
