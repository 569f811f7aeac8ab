#include "api/shape.h"

#include "commands/figure.h"
#include "commands/pivot.h"
#include "commands/view.h"
#include "io/write/writer.h"

/* A figure that no one asked for may be left out. */
static alphacalc_status draw(const question *q, const sheet *kept)
{
    alphacalc_status status = add_figure(q, kept);
    return status == ALPHACALC_BAD_INPUT && !q->job->view.needs_figure ? ALPHACALC_OK : status;
}

void shape_answer(question *q)
{
    const request *job = q->job;
    const text_block *table = document_table(q->doc);
    if (!question_goes_on(q) || q->doc->out_of_memory) {
        return;
    }
    alphacalc_status status = table ? view_check(job, table->first_row) : ALPHACALC_OK;
    if (status == ALPHACALC_OK && table && job->view.draws_rows) {
        sheet kept;
        if ((status = sheet_open(&kept, job, q->doc, table->first_row)) == ALPHACALC_OK) {
            sheet_add(&kept, q);
            status = q->doc->out_of_memory ? ALPHACALC_OK : draw(q, &kept);
        }
        sheet_close(&kept);
    }
    if (question_accept(q, job->problem, status, NULL)) {
        q->doc->blocks = view_blocks(job, q->doc);
    }
}

void shape_rows(session *call, const sheet *kept)
{
    const request *job = &call->job;
    document doc;
    document_start(&doc, FOR_MACHINES, false);
    question whole = {.job = job, .problem = job->problem, .doc = &doc};
    bool is_sound = !kept->memory->out_of_memory;
    if (is_sound && job->view.pivots_table &&
        (is_sound = session_accept(call, add_pivoted_table(&doc, kept))) && !doc.out_of_memory) {
        draft piece;
        draft_open(&piece);
        draft_close(&piece, piece.out && write_document(piece.out, call->format, &doc));
        session_send_draft(call, &piece);
    }
    if (is_sound && job->view.draws_rows) {
        session_accept(call, draw(&whole, kept));
    }
    session_conclude(call, &whole, false);
    document_close(&doc);
}
