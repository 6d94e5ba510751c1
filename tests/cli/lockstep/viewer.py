"""A viewer whose picture depends on threads, clocks, randomness, hash order and its process id.

It finds OpenGL through ctypes. Its argument is how many seconds it takes to load.
"""

import ctypes as c
import os
import queue
import random
import sys
import threading
import time

x11, gl = c.CDLL("libX11.so.6"), c.CDLL("libGL.so.1")
P = c.c_void_p


def call(library, name, *arguments):
    function = getattr(library, name)
    function.restype = P
    return P(function(*arguments))


display = call(x11, "XOpenDisplay", None)
RGBA, DOUBLE_BUFFER, SCISSOR_TEST, COLOR_BUFFER = 4, 5, 0x0C11, 0x4000
visual = call(gl, "glXChooseVisual", display, 0, (c.c_int * 3)(RGBA, DOUBLE_BUFFER, 0))
root = call(x11, "XDefaultRootWindow", display)
window = call(x11, "XCreateSimpleWindow", display, root, 0, 0, 128, 64, 0, P(0), P(0))
x11.XMapWindow(display, window)
gl.glXMakeCurrent(display, window, call(gl, "glXCreateContext", display, visual, None, 1))
gl.glEnable(SCISSOR_TEST)
time.sleep(float(sys.argv[1]))

results, started = queue.Queue(), time.monotonic()


def work(number):
    while True:
        time.sleep(random.random() / 20)
        sum(range(random.randrange(20_000)))
        results.put(number / 4 + os.urandom(1)[0] / 1024)


for number in range(4):
    threading.Thread(target=work, args=(number,), daemon=True).start()


def fill(x, y, width, color):
    gl.glScissor(x, y, width, 32)
    gl.glClearColor(*map(c.c_float, color), c.c_float(1))
    gl.glClear(COLOR_BUFFER)


shades = [0.0] * 32
while True:
    while not results.empty():
        shades = shades[1:] + [results.get()]
    for place, shade in enumerate(shades):
        fill(place * 4, 0, 4, (shade, hash(str(place)) % 256 / 255, os.getpid() % 256 / 255))
    # The top half is a clock: its red is the hundredths of a second since the first picture.
    fill(0, 32, 128, (round((time.monotonic() - started) * 100) % 256 / 255, time.time() % 1, 0))
    gl.glXSwapBuffers(display, window)
