#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Output {
    uint words[];
};

void main()
{
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint index = group * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    words[index] = index * index;
}
