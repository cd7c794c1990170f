#version 450
// What names.mugo was built from, in version 1 of the format. It is never built again.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Sums { uint total; } sums;
void main() { sums.total = 7u; }
