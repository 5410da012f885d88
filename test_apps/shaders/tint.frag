#version 450

layout(constant_id = 0) const uint variant = 0;
layout(location = 0) out vec4 colour;

void main()
{
    // The product keeps the constant in the code at full precision. A constant colour would be rounded to the
    // export format, and two variants could then compile to the same bytes.
    colour = vec4(fract(gl_FragCoord.x * (float(variant) + 0.1)), 0.5, 0.25, 1.0);
}
