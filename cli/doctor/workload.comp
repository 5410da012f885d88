#version 450

// One wave for each workgroup, whatever the wave size.
layout(local_size_x = 32) in;

void main()
{
}
