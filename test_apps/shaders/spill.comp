#version 450

// Needs both shared memory and scratch memory: the array is too large for registers.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Output {
    uint words[];
};
shared uint neighbours[700];

void main()
{
    uint own[600];
    for (uint i = 0; i < words[0] % 600; i++)
        own[i] = words[i + 1];
    neighbours[words[1] % 700] = own[words[gl_LocalInvocationIndex] % 600];
    barrier();
    words[gl_LocalInvocationIndex] = neighbours[words[2] % 700];
}
