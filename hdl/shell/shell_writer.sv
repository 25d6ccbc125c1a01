// The DMA's write half.
module shell_writer #(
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
    output logic                   issue_o,

    // The words may run ahead of the addresses, so they are told apart where they start.
    input  logic                   word_start_i,
    input  logic [            3:0] word_position_i,  // the first word's address, modulo a burst
    input  logic                   word_valid_i,
    output logic                   word_ready_o,
    input  logic [    BusBits-1:0] word_data_i,
    input  logic [  BusBits/8-1:0] word_strobes_i,
    input  logic                   word_last_i,

    output logic [AddressBits-1:0] m_axi_awaddr,
    output logic [            7:0] m_axi_awlen,
    output logic                   m_axi_awvalid,
    input  logic                   m_axi_awready,
    output logic [    BusBits-1:0] m_axi_wdata,
    output logic [  BusBits/8-1:0] m_axi_wstrb,
    output logic                   m_axi_wlast,
    output logic                   m_axi_wvalid,
    input  logic                   m_axi_wready,
    input  logic                   m_axi_bvalid
);
  logic [3:0] position_q;  // the next word's address, modulo a burst
  logic [4:0] unsent_q;  // bursts that are issued and still have words in the queue
  logic push, stored;

  assign push = word_valid_i && word_ready_o;
  assign m_axi_wvalid = stored && unsent_q != '0;

  always_ff @(posedge clk_i) begin
    if (word_start_i) position_q <= word_position_i;
    else if (push) position_q <= position_q + 1'b1;

    if (rst_i) unsent_q <= '0;
    else unsent_q <= unsent_q + {4'b0, issue_o} - {4'b0, m_axi_wvalid && m_axi_wready && m_axi_wlast};
  end

  shell_bursts #(
      .BusBits(BusBits),
      .AddressBits(AddressBits)
  ) u_bursts (
      .clk_i,
      .rst_i,
      .flush_i,
      .start_i,
      .address_i,
      .length_i,
      .enable_i,
      .credit_i (push),
      .retire_i (m_axi_bvalid),
      .issue_o,
      .quiet_o,
      .free_o,
      .valid_o  (m_axi_awvalid),
      .ready_i  (m_axi_awready),
      .address_o(m_axi_awaddr),
      .len_o    (m_axi_awlen)
  );

  // One burst fills while the one before it leaves.
  shell_fifo #(
      .Bits (1 + BusBits / 8 + BusBits),
      .Depth(32)
  ) u_fifo (
      .clk_i,
      .rst_i      (flush_i),
      .in_valid_i (word_valid_i),
      .in_ready_o (word_ready_o),
      .in_data_i  ({word_last_i || &position_q, word_strobes_i, word_data_i}),
      .out_valid_o(stored),
      .out_ready_i(m_axi_wready && unsent_q != '0),
      .out_data_o ({m_axi_wlast, m_axi_wstrb, m_axi_wdata})
  );
endmodule
