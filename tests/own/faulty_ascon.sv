// The example's core, with the fault that the file `fault` names. So one build serves them all.
module faulty_ascon (
    input  logic clk, rst_n, decrypt, start,
    input  logic [127:0] key, nonce, s_axis_tdata,
    input  logic [15:0] s_axis_tkeep,
    input  logic s_axis_tlast, s_axis_tuser, s_axis_tvalid, m_axis_tready,
    output logic s_axis_tready, m_axis_tlast, m_axis_tvalid, tag_valid,
    output logic [127:0] m_axis_tdata, tag,
    output logic [15:0] m_axis_tkeep
);
  string fault;
  int file, words, messages, console;
  logic [127:0] data, own_tag, first_key;
  logic [63:0] never_reset;
  logic ready, last, skips, is_stuck;

  initial begin
    file = $fopen("fault", "r");
    void'($fscanf(file, "%s", fault));
    console = $fopen("/dev/stdout", "w");
  end

  assign skips = fault == "ignores-associated" && s_axis_tuser;
  assign is_stuck = fault == "hangs" && words == 2;
  assign s_axis_tready = (ready || skips) && !is_stuck;
  assign m_axis_tdata = data ^ (fault == "byte-4099" && words == 256 ? 128'h10 << 24 : '0);
  assign m_axis_tlast = last && fault != "no-tlast";
  assign tag = own_tag ^ (fault == "tag" || (fault == "decrypt" && decrypt) ? 128'h100 : '0) ^
      (fault == "no-reset" ? 128'(never_reset) : '0);

  ascon_core core (
      .key(fault == "stale-key" && messages > 1 ? first_key : key),
      .s_axis_tvalid(s_axis_tvalid && !skips && !is_stuck),
      .s_axis_tready(ready),
      .m_axis_tready(m_axis_tready || fault == "no-back-pressure"),
      .m_axis_tdata(data),
      .m_axis_tlast(last),
      .tag(own_tag),
      .*
  );

  always_ff @(posedge clk) begin
    never_reset <= never_reset << 1 | never_reset >> 63;
    if (m_axis_tvalid && m_axis_tready) words <= words + 1;
    if (start) begin
      words <= 0;
      messages <= messages + 1;
      if (messages == 0) first_key <= key;
      if (fault == "prints") begin
        $display("{\"seconds\": oops, agent: display");
        $fdisplay(32'h8000_0002, "stderr");
        $fdisplay(console, "opened");
        void'($system("echo shell"));
      end
      if (fault == "finish") $finish;
      if (fault == "fatal") $fatal(1, "the %0d-bit key is weak", 128);
    end
    if (!rst_n) {words, messages} <= '0;
  end
endmodule
