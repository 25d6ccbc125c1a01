from toys import stream

encrypt = stream
