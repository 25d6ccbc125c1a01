-- A block cipher with start and done. It has each thing that GHDL 2.0 turns into wrong Verilog.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity Start_Done is
  generic (Added : natural := 0);
  port (
    clk, start : in std_logic;
    key, input : in std_logic_vector(0 to 63);
    output : out std_logic_vector(0 to 63);
    done : out std_logic
  );
end;

architecture rtl of Start_Done is
  signal mask : std_logic_vector(0 to 63);
begin
  with key(62 to 63) select mask <=
    std_logic_vector(shift_right(signed(input), 3)) when "00",
    x"0123456789abcdef" when "01",
    (others => '1') when others;

  process (clk) begin
    if rising_edge(clk) then
      done <= start;
      output <= std_logic_vector(unsigned(input xor key xor mask) + Added);
    end if;
  end process;
end;
