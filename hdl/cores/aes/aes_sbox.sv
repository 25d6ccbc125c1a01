// SubBytes, or its inverse, on one column: four tables in logic, computed at elaboration.
// Flattened, the tables melt into their neighbours and take more LUTs and much longer to map.
(* keep_hierarchy = "yes" *)
module aes_sbox #(
    parameter bit Inverse = 0
) (
    input  logic [31:0] column_i,
    output logic [31:0] column_o
);
  // The powers of 3 are all the field's non-zero elements, and 3^n has the inverse 3^(255 - n).
  function automatic logic [2047:0] make_table(input logic inverse);
    logic [2047:0] powers, entries;
    logic [7:0] x, y;
    int n;
    x = 8'h01;
    for (n = 0; n < 256; n = n + 1) begin
      powers[8*n+:8] = x;
      x = x ^ {x[6:0], 1'b0} ^ (x[7] ? 8'h1b : 8'h00);
    end
    for (n = 0; n < 256; n = n + 1) begin
      x = n == 255 ? 8'h00 : powers[8*n+:8];
      y = n == 255 ? 8'h00 : powers[8*(255-n)+:8];
      y = y ^ {y[6:0], y[7]} ^ {y[5:0], y[7:6]} ^ {y[4:0], y[7:5]} ^ {y[3:0], y[7:4]} ^ 8'h63;
      if (inverse) entries[8*y+:8] = x;
      else entries[8*x+:8] = y;
    end
    make_table = entries;
  endfunction

  localparam logic [2047:0] Table = make_table(Inverse);

  // An array simulates much faster than a slice of the constant.
  logic [7:0] rom[256];
  initial for (int n = 0; n < 256; n++) rom[n] = Table[8*n+:8];

  assign column_o = {
    rom[column_i[31:24]], rom[column_i[23:16]], rom[column_i[15:8]], rom[column_i[7:0]]
  };
endmodule
