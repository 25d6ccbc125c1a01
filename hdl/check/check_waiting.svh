// The driver resets a design that has hung, so the last line of this file tells what it waited for.
task automatic say(input string what);
  string path;
  int file;
  if ($value$plusargs("waiting=%s", path)) begin
    file = $fopen(path, "a");
    $fdisplay(file, "%s", what);
    $fclose(file);
  end
endtask
