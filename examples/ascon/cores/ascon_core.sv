// Ascon-AEAD128 (NIST SP 800-232), with byte 0 in the lowest bits. A message begins with a pulse of
// `start`. Any associated data comes first, marked by `tuser`. An empty text is one empty word.
module ascon_core #(
    // In each cycle: 1, 2 or 4.
    parameter int Rounds = 1
) (
    input  logic         clk,
    input  logic         rst_n,
    input  logic [127:0] key,
    input  logic [127:0] nonce,
    input  logic         decrypt,
    input  logic         start,

    input  logic [127:0] s_axis_tdata,
    input  logic [ 15:0] s_axis_tkeep,
    input  logic         s_axis_tlast,
    input  logic         s_axis_tuser,
    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,

    output logic [127:0] m_axis_tdata,
    output logic [ 15:0] m_axis_tkeep,
    output logic         m_axis_tlast,
    output logic         m_axis_tvalid,
    input  logic         m_axis_tready,

    output logic [127:0] tag,
    output logic         tag_valid
);
  // What comes once the permutation is done.
  localparam logic [2:0] Idle = 0, AddKey = 1, Absorb = 2, Pad = 3, Finish = 4, Done = 5;

  function automatic logic [63:0] diffuse(input logic [63:0] x, input int a, input int b);
    diffuse = x ^ (x >> a | x << 64 - a) ^ (x >> b | x << 64 - b);
  endfunction

  function automatic logic [319:0] round(input logic [319:0] x, input logic [3:0] number);
    logic [63:0] a, b, c, d, e, p, q, r, s, t;
    {e, d, c, b, a} = x;
    {a, c, e} = {a ^ e, c ^ b ^ {56'd0, ~number, number}, e ^ d};
    {p, q, r, s, t} = {a ^ ~b & c, b ^ ~c & d, c ^ ~d & e, d ^ ~e & a, e ^ ~a & b};
    round = {
      diffuse(t, 7, 41),
      diffuse(s ^ r, 10, 17),
      diffuse(~r, 1, 6),
      diffuse(q ^ p, 61, 39),
      diffuse(p ^ t, 19, 28)
    };
  endfunction

  logic [319:0] state_q, permuted;
  logic [127:0] absorbed;
  logic [16:0] ends_at;
  logic [3:0] round_q;
  logic [2:0] next_q;
  logic is_text_q, permutes, is_full;

  always_comb begin
    permuted = state_q;
    for (int i = 0; i < Rounds; i++) permuted = round(permuted, round_q + 4'(i));
    for (int i = 0; i < 16; i++) begin
      absorbed[8*i+:8] = state_q[8*i+:8] ^ 8'(ends_at[i]);
      if (s_axis_tkeep[i])
        absorbed[8*i+:8] = s_axis_tdata[8*i+:8] ^ (decrypt && !s_axis_tuser ? '0 : state_q[8*i+:8]);
    end
  end

  assign ends_at = {s_axis_tkeep, 1'b1} & ~{1'b0, s_axis_tkeep};
  assign is_full = ends_at[16];
  assign permutes = round_q != 4'd12;
  assign s_axis_tready = !permutes && next_q == Absorb && !m_axis_tvalid;
  assign tag = state_q[319:192] ^ key;
  assign tag_valid = !permutes && next_q == Done;

  always_ff @(posedge clk) begin
    if (m_axis_tready) m_axis_tvalid <= 1'b0;
    if (start) begin
      state_q <= {nonce, key, 64'h00001000808c0001};
      {round_q, next_q, is_text_q} <= {4'd0, AddKey, 1'b0};
    end else if (permutes) begin
      state_q <= permuted;
      round_q <= round_q + 4'(Rounds);
    end else if (next_q == AddKey) begin
      state_q[319:192] <= tag;
      next_q <= Absorb;
    end else if (next_q == Pad) begin
      state_q[0] <= !state_q[0];
      {round_q, next_q} <= is_text_q ? {4'd12, Finish} : {4'd4, Absorb};
    end else if (next_q == Finish) begin
      state_q[255:128] <= state_q[255:128] ^ key;
      {round_q, next_q} <= {4'd0, Done};
    end else if (s_axis_tvalid && s_axis_tready) begin
      state_q[127:0] <= absorbed;
      // The first text sets itself apart from the associated data.
      if (!s_axis_tuser && !is_text_q) {state_q[319], is_text_q} <= {!state_q[319], 1'b1};
      if (!s_axis_tuser && !is_full) next_q <= Finish;
      else {round_q, next_q} <= {4'd4, s_axis_tlast && is_full ? Pad : Absorb};
      m_axis_tdata <= state_q[127:0] ^ s_axis_tdata;
      {m_axis_tkeep, m_axis_tlast, m_axis_tvalid} <= {s_axis_tkeep, s_axis_tlast, !s_axis_tuser};
    end
    if (!rst_n) {round_q, next_q, m_axis_tvalid} <= {4'd12, Idle, 1'b0};
  end
endmodule
