#include "runner/conditions.h"

#include <math.h>

#include "runner/gaps.h"
#include "util/clock.h"

/* The card's own readings change no faster. */
static const double seconds_between_readings = 0.1;

static double either_cause(double a, double b)
{
    return isnan(a) ? b : (double)((unsigned)a | (unsigned)b);
}

static void set_count(json_t *facts, const char *name, double value)
{
    set_integer(facts, name, (int64_t)value);
}

static void set_causes(json_t *facts, const char *name, double value)
{
    static const char *const causes[THROTTLE_COUNT] = {"power", "thermal", "hardware", "sync_boost"};
    AUTO_TEXT text = {0};
    for (int cause = 0; cause < THROTTLE_COUNT; cause++)
        if ((unsigned)value >> cause & 1)
            text_add_item(&text, " ", causes[cause]);
    set_text(facts, name, text.length ? text.data : "none");
}

static const struct {
    const char *name;
    double (*worse)(double so_far, double now);
    void (*set)(json_t *facts, const char *name, double value);
} sensors[SENSOR_COUNT] = {
    [SENSOR_SM_CLOCK] = {"sm_clock", fmin, set_real},
    [SENSOR_MEMORY_CLOCK] = {"memory_clock", fmin, set_real},
    [SENSOR_TEMPERATURE] = {"temperature", fmax, set_real},
    [SENSOR_POWER] = {"power", fmax, set_real},
    [SENSOR_OTHERS] = {"other_processes", fmax, set_count},
    [SENSOR_THROTTLING] = {"throttled", either_cause, set_causes},
    [SENSOR_LINK_GENERATION] = {"link_generation", fmin, set_count},
    [SENSOR_LINK_WIDTH] = {"link_width", fmin, set_count},
    [SENSOR_LINK_GENERATION_MAX] = {"link_generation_max", fmin, set_count},
    [SENSOR_LINK_WIDTH_MAX] = {"link_width_max", fmin, set_count},
    [SENSOR_ECC_CORRECTED] = {"ecc_corrected", fmax, set_count},
    [SENSOR_ECC_UNCORRECTED] = {"ecc_uncorrected", fmax, set_count},
    [SENSOR_REPAIRED] = {"memory_repairs", fmax, set_count},
    [SENSOR_REPAIR_PENDING] = {"repair_pending", fmax, set_count},
    [SENSOR_REPAIR_FAILED] = {"repair_failed", fmax, set_count},
};

void conditions_begin(struct conditions *conditions, const struct device *device, bool all)
{
    conditions->wanted = all ? SENSOR_COUNT : SENSOR_FIRST_SLOW;
    if (instruments.absence)
        error_set(&conditions->absence, "%s", instruments.absence);
    else if (!conditions->tried)
        conditions->open = instruments.open_sensors(device, &conditions->absence) == 0;
    conditions->tried = true;
    for (int s = 0; s < SENSOR_COUNT; s++)
        conditions->worst[s] = NAN;
    conditions->read_at = clock_now();
}

void conditions_observe(struct conditions *conditions, bool last)
{
    if (!conditions->open || (!last && clock_now() - conditions->read_at < seconds_between_readings))
        return;
    for (enum sensor s = 0; s < (last ? conditions->wanted : SENSOR_FIRST_SLOW); s++) {
        double value;
        if (instruments.read_sensor(s, &value, &conditions->failures[s]) == 0)
            conditions->worst[s] = sensors[s].worse(conditions->worst[s], value);
    }
    conditions->read_at = clock_now();
}

void conditions_report(const struct conditions *conditions, json_t *facts)
{
    if (!conditions->open)
        gap_note(facts, "sensors", conditions->absence.text);
    for (enum sensor s = 0; conditions->open && s < conditions->wanted; s++) {
        if (isnan(conditions->worst[s]))
            gap_note(facts, sensors[s].name, conditions->failures[s].text);
        else
            sensors[s].set(facts, sensors[s].name, conditions->worst[s]);
    }
}

void conditions_close(struct conditions *conditions)
{
    if (conditions->open)
        instruments.close_sensors();
    conditions->tried = conditions->open = false;
}
