/* Waits in many ways, and prints the time after each. It writes to the server so as to be the client. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static double start;
static volatile int done;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void say(const char *what) { printf("> %s %.2f\n", what, now() - start); }
static void ignore(int signal) { (void)signal; }
static void *finish_later(void *unused) { sleep(1); done = 1; return unused; }
static void *sleep_long(void *unused) { sleep(1000); return unused; }

int main(void) {
    struct sockaddr_in server = {AF_INET, htons(atoi(getenv("ACREPLAY_PORT"))), {htonl(INADDR_LOOPBACK)}, {0}};
    int udp = socket(AF_INET, SOCK_DGRAM, 0), set = epoll_create1(0), timer = timerfd_create(CLOCK_MONOTONIC, 0);
    long long word;
    pthread_t thread;
    start = now();
    sendto(udp, "x", 1, 0, (struct sockaddr *)&server, sizeof server);
    if (getenv("STAY")) sleep(1000);

    while (now() < start + 1) {}
    say("spin");
    signal(SIGALRM, ignore), alarm(2), pause();
    say("alarm");
    syscall(SYS_nanosleep, &(struct timespec){1, 0}, NULL);
    say("raw");
    timerfd_settime(timer, 0, &(struct itimerspec){{0, 100000000}, {0, 100000000}}, NULL);
    for (int i = 0; i < 10; i++) read(timer, &word, 8);
    say("timerfd");
    pthread_create(&thread, NULL, finish_later, NULL);
    while (!done) sched_yield();
    pthread_join(thread, NULL);
    say("yield");
    pthread_create(&thread, NULL, sleep_long, NULL), poll(NULL, 0, 1000), pthread_cancel(thread), pthread_join(thread, NULL);
    say("cancel");
    select(0, NULL, NULL, NULL, &(struct timeval){1, 0}), epoll_wait(set, &(struct epoll_event){0}, 1, 1000);
    say("select");
    setsockopt(udp, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1, 0}, sizeof(struct timeval)), recv(udp, &word, 8, 0);
    say("receive");
    read(open("/dev/urandom", O_RDONLY), &word, 8);
    printf("= %llx %d %ld\n", word, getpid(), time(NULL));
}
