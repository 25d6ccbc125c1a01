// The linear steps of AES (FIPS 197). Column c of a block is word c, and row r is its byte r.
// The functions work on whole columns, which simulates much faster than single bytes.

function automatic logic [31:0] times_two(input logic [31:0] column);
  logic [31:0] carry;
  carry = (column >> 7) & 32'h01010101;
  times_two = ((column << 1) & 32'hfefefefe) ^ carry ^ (carry << 1) ^ (carry << 3) ^ (carry << 4);
endfunction

// Row r of the result is row r + `rows` of the column.
function automatic logic [31:0] rotate_rows(input logic [31:0] column, input int rows);
  rotate_rows = (column >> (8 * rows)) | (column << (32 - 8 * rows));
endfunction

function automatic logic [31:0] mix_column(input logic [31:0] column);
  logic [31:0] pairs;
  pairs = column ^ rotate_rows(column, 1);
  mix_column = times_two(pairs) ^ rotate_rows(column, 1) ^ rotate_rows(pairs, 2);
endfunction

// InvMixColumns is this step and then MixColumns: its polynomial has the factor {04}x^2 + {05}.
function automatic logic [31:0] premix_column(input logic [31:0] column);
  premix_column = column ^ times_two(times_two(column ^ rotate_rows(column, 2)));
endfunction

function automatic logic [31:0] rotate_bytes_left(input logic [31:0] column, input int bits);
  logic [31:0] upper;
  upper = {4{8'hff << bits}};
  rotate_bytes_left = ((column << bits) & upper) | ((column >> (8 - bits)) & ~upper);
endfunction

// Undoes the S-box's affine step. Before and after the S-box, it makes the inverse S-box.
function automatic logic [31:0] unaffine(input logic [31:0] column);
  unaffine = rotate_bytes_left(column, 1) ^ rotate_bytes_left(column, 3) ^
      rotate_bytes_left(column, 6) ^ 32'h05050505;
endfunction

// Column `c` after ShiftRows (`step` 1) or InvShiftRows (`step` 3).
function automatic logic [31:0] shifted_column(input logic [127:0] block, input int c,
                                               input int step);
  shifted_column = {
    block[32*((c+3*step)%4)+24+:8],
    block[32*((c+2*step)%4)+16+:8],
    block[32*((c+step)%4)+8+:8],
    block[32*c+:8]
  };
endfunction
