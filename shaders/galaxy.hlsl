// A spiral galaxy, as a compute shader. Each of a group's threads places one star in shared
// memory, and then each adds up the light of all the stars for its own pixel.

cbuffer Frame : register(b0) {
    float2 resolution;
    float time;
};

RWTexture2D<unorm float4> picture : register(u0);

static const uint STARS = 64;
groupshared float2 places[STARS];
groupshared float3 lights[STARS];

// Three numbers from 0 to 1 for each integer.
float3 random(uint n) {
    uint bits = (n + 1) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x2c9277b5u;
    bits = (bits ^ (bits >> 13)) * 0x9e3779b1u;
    return float3(uint3(bits >> 22, bits >> 12, bits >> 2) & 1023) / 1024.0;
}

// The angle of an arm, at a distance from the core.
float arm(float radius) {
    return 3.2 * log(radius + 0.1) + 0.25 * time;
}

// From the galaxy's disc, which is tilted, to the picture.
static const float2x2 TILT = float2x2(0.95, 0.17, -0.31, 0.52);
static const float2x2 UNTILT = float2x2(0.52, -0.17, 0.31, 0.95) / 0.5467;

[numthreads(8, 8, 1)]
void main(uint3 pixel : SV_DispatchThreadID, uint star : SV_GroupIndex) {
    float3 dice = random(star);
    float radius = 0.1 + 0.75 * (star + 0.5) / STARS;
    float angle = arm(radius) + 3.1416 * (star & 1) + 0.9 * (dice.x - 0.5);
    float twinkle = 1.0 + 0.4 * sin(3.0 * time + 6.3 * dice.x);
    places[star] = mul(TILT, radius * float2(cos(angle), sin(angle)));
    lights[star] = lerp(float3(0.4, 0.7, 1.3), float3(1.4, 0.4, 0.8), dice.y * dice.y)
        * (0.25 + dice.z * dice.z) * twinkle;
    GroupMemoryBarrierWithGroupSync();

    // The core and the gas in the two arms are smooth.
    float2 p = (pixel.xy + 0.5 - 0.5 * resolution) / resolution.y;
    float2 disc = mul(UNTILT, p);
    float spread = dot(disc, disc);
    float gas = 0.5 + 0.5 * cos(2.0 * (atan2(disc.y, disc.x) - arm(sqrt(spread))));
    float3 tint = lerp(float3(1.1, 0.4, 1.1), float3(0.25, 0.75, 1.9), saturate(5.0 * spread));
    float3 arms = tint * (0.12 + gas * gas) * saturate(14.0 * spread);
    float3 core = float3(1.0, 0.62, 0.3) * 0.022 / (spread + 0.003);
    float3 light = float3(0.005, 0.005, 0.03) + (core + arms) * exp(-4.0 * spread);

    for (uint i = 0; i < STARS; i++) {
        float2 offset = p - places[i];
        light += lights[i] * 6e-5 / (dot(offset, offset) + 2e-5);
    }
    picture[pixel.xy] = float4(1.0 - exp(-light), 1.0);
}
