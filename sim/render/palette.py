"""Flat colours. Road, grass and cars differ in brightness too, for terminals without colour."""

Colour = tuple[int, int, int]

FIELD = (48, 120, 60)
VERGES = ((64, 144, 68), (56, 132, 64))
ASPHALT = ((52, 54, 62), (56, 58, 66))
PAINT = (236, 238, 240)
DASH = (168, 172, 180)
KERBS = ((220, 56, 52), (244, 244, 244))
CHEQUERS = ((20, 20, 24), (244, 244, 244))
SAND = (212, 188, 128)
WATER, SHALLOWS = (48, 124, 196), (92, 172, 220)
TRUNK, LEAVES, LIT_LEAVES = (84, 60, 44), (24, 84, 52), (40, 108, 56)
SKY_TOP, SKY_LOW = (36, 44, 108), (252, 168, 112)
SUN = (255, 228, 160)
FAR_HILLS, NEAR_HILLS = (124, 92, 140), (52, 84, 100)
TYRE, GLASS, SHADOW = (16, 16, 20), (28, 40, 64), (32, 34, 40)
PLAN_GROUND, PLAN_ROAD, PLAN_EDGE = (16, 20, 28), (40, 44, 56), (104, 112, 136)
PLAN_LABEL = (148, 160, 192)

HERO = (255, 204, 40)
GHOST = (255, 255, 255)
BOX, BOT = (248, 220, 172), (232, 236, 244)
SALIENT = (255, 96, 32)
RAY = (88, 216, 232)
EXIT = (255, 64, 48)
SWARM = ((80, 208, 255), (255, 112, 184), (176, 144, 255), (112, 240, 192), (255, 148, 72))
RIVALS = (*SWARM, (244, 72, 72), (96, 128, 255), (196, 232, 96))
MAP_ROAD = (200, 204, 220)
SKID = (24, 24, 28)
GUIDE_GO, GUIDE_LIFT, GUIDE_BRAKE = (72, 188, 132), (236, 220, 96), (252, 84, 64)
TEXT, FAINT, GOOD, BAD = (228, 232, 240), (124, 136, 168), (112, 240, 160), (255, 112, 96)
LOGO, LOGO_EDGE = (255, 244, 214), (200, 40, 72)


def mix(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue
