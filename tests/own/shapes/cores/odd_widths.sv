// A stream cipher with its key in a Wishbone-like bus. Its output has no ready, and comes late.
module odd_widths #(
    parameter int InBytes = 3,
    parameter int OutBytes = 5
) (
    input  logic clk, reset,
    input  logic cyc, stb, we,
    input  logic [2:0] adr,
    input  logic [15:0] dat_i,
    output logic ack,
    input  logic [8*InBytes-1:0] in_data,
    input  logic [9:0] in_count,
    input  logic in_valid, in_last,
    output logic full,
    output logic [8*OutBytes-1:0] out_data,
    output logic [9:0] out_count,
    output logic out_valid, out_last
);
  logic [63:0] secrets;
  logic [8*InBytes-1:0] mixed;
  logic [8*OutBytes+11:0] late[20];
  logic ready;
  int place;

  assign full = !ready;
  assign {out_valid, out_last, out_count, out_data} = late[19];
  always_comb
    for (int i = 0; i < InBytes; i++)
      mixed[8*i+:8] = in_data[8*i+:8] ^ secrets[8*((place+i)%4)+:8] ^
          secrets[32+8*((place+i)%4)+:8] ^ 8'((place + i) % 251);

  logic [8*OutBytes+11:0] now;
  adapter_resize #(InBytes, OutBytes, 1) resize (
      clk, reset, in_valid, ready, mixed, in_count, in_last,
      now[8*OutBytes+11], 1'b1, now[0+:8*OutBytes], now[8*OutBytes+:10], now[8*OutBytes+10]
  );

  always_ff @(posedge clk) begin
    ack <= cyc && stb && !ack;
    if (cyc && stb && we && ack) {place, secrets[16*adr[1:0]+:16]} <= {32'd0, dat_i};
    if (in_valid && ready) place <= place + InBytes;
    late[0] <= now;
    for (int i = 1; i < 20; i++) late[i] <= reset ? '0 : late[i-1];
  end
endmodule
