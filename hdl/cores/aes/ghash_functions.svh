// GCM puts the lowest power of x in each byte's highest bit. In here, bit n is that of x^n.
function automatic logic [127:0] reflect(input logic [127:0] block);
  reflect = ((block & {16{8'h0f}}) << 4) | ((block >> 4) & {16{8'h0f}});
  reflect = ((reflect & {16{8'h33}}) << 2) | ((reflect >> 2) & {16{8'h33}});
  reflect = ((reflect & {16{8'h55}}) << 1) | ((reflect >> 1) & {16{8'h55}});
endfunction

// x^128 is x^7 + x^2 + x + 1.
function automatic logic [255:0] fold(input logic [255:0] wide);
  logic [255:0] high;
  high = wide >> 128;
  fold = 256'(wide[127:0]) ^ high ^ (high << 1) ^ (high << 2) ^ (high << 7);
endfunction
