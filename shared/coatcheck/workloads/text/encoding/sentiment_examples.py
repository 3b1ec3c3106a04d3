"""Short feedback of each sentiment. It helps to train the head, and is all that another model learns from."""

import unicodedata

from coatcheck.workloads.text.models import Sentiment

# Model-written and model-labelled. The public data has few terse complaints that use no angry word, and nearly all
# its plain facts and questions are tweets.
_FEEDBACK: dict[Sentiment, str] = {
    "negative": """
        Too many steps to check out | Way too much spam | Far too complicated | Endless notifications | Hidden costs
        The rent is too steep | Tickets cost a fortune | The subscription went up again | I was billed twice
        Not enough seats | No vegetarian options | Lack of training | Limited choice | Always out of stock
        Nobody picks up the phone | Nobody got back to me | I was on hold for an hour | They never called back
        My complaint went unanswered | I got passed between departments | The chatbot goes round in circles
        The sofa turned up three weeks after the promised date | The driver never showed up | Flight delayed by hours
        They sent the wrong colour | Two items were missing | My luggage got lost | The train was cancelled again
        It freezes when I upload a photo | Sync stopped working | The update deleted my notes | Full of bugs
        It logs me out all the time | The code never arrives | My card keeps getting declined | Error on every page
        The search finds nothing useful | The menus are confusing | The text is too small to read | Hard to cancel
        The laptop overheats | The zip broke in a week | The colour faded after one wash | The lid leaks | Flimsy
        The heating did not work | The toilets smelled | Mould in the shower | The pool was closed all week | Cramped
        Tiny portions | The chicken was dry | Bland and greasy | We waited an hour for our mains | Overcrowded
        Too many meetings | No chance of promotion | We are understaffed | I feel undervalued | Unpaid overtime
        The slides were out of date | Marks came back months later | The pace was too fast | Unclear instructions
        Litter all over the park | Traffic is getting worse | The street lights have been out for months
        Why is it so slow? | Why was I charged for something I never ordered? | How hard can it be to answer an email?
        I would not recommend it | Not happy | Not good | Not very helpful | Never again | Used to be better | Poor
        Slow service | High prices | Long waits | Late payments | Missing parts | Frequent outages | Weak signal
        Connection problems | Billing errors | Delays | Noisy | Unreliable | Expensive | Broken links | Bad | Awful
        The transfer still has not gone through | I can't open my statements | It uses up all my storage
        No reply to my message | No response from anyone | No help from the helpdesk | No updates on my claim
        No hot water | No sound on calls | No way to undo | No apology | No one at reception | No follow-up at all
        No tracking information | No explanation was given | Still no solution | Zero support | No stock anywhere
        The agents ignore you | The landlord never fixes anything | It never remembers my settings | Never on time
        Overpriced for such a basic room | A bit pricey | Could be a lot cleaner | It ought to be faster | Rates rose
        We earn less than our competitors' staff | My hours were cut | The job eats up my evenings | Underpaid
        Banners all over the screen | Nonstop sales calls | Queues everywhere | It keeps nagging me to upgrade
        Comes up short in the arms | The paint chips | The strap rubs | Smaller than advertised | It wore out quickly
        Unable to reach anyone | Cannot print | It will not connect | Takes ages to start | The refund never came
        No seats | No signal | No towels | No lifts | No refunds | No choice | No privacy | There is no dark mode
        Only works online | Does not work offline | Long queues | Constant errors | Surprise fees | Lots of waiting
        Runs too small | Runs big | Sizes run large | It runs narrow | Runs hot | They never say hello
        No greeting | No manners | No care taken | No atmosphere | No options | No guidance | No benefits | No space
        The waiters never apologise | Nobody cares | They could not be bothered | Never any staff around | No taste
    """,
    "neutral": """
        I use it on my tablet | I bought the blue one | We stayed for three nights | I have been a member since 2019
        The order came on Tuesday | It comes in a cardboard box | I paid by card | I contacted them by email
        We travelled by train | I work in the finance team | The course runs for ten weeks | I had the pasta
        The shop opens at nine | Our room was on the second floor | I log in about once a week | It was a gift
        I installed the update yesterday | My plan renews in March | The fee is five pounds a month | I live nearby
        I spoke to an adviser | This was my first visit | I heard about you from a friend | We have two accounts
        The app has a search bar | The meeting is on Mondays | The battery is removable | Lunch is served at noon
        How do I change my address? | Do you ship to Canada? | What are your opening hours? | Is there a student rate?
        Can I pay in instalments? | Where do I find my invoice? | When will the new version be out? | Who do I ask?
        Does it work offline? | How long does a transfer take? | Which documents do I need? | Is tax included?
        What is the limit on withdrawals? | Can I add a second user? | Are dogs allowed? | How do returns work?
        Please add an export button | I would like a calendar view | Consider opening on Sundays | Send me a copy
        I want to update my details | I need a new card | Tell me my balance | Book a table for two | Set a reminder
        It was okay | Average | About what I expected | Neither good nor bad | So-so | No strong opinion | Not sure
        Too early to say | I have not tried it yet | Same as before | It depends | No comment | Maybe | Don't know
        Good food but slow service | Nice design, shame about the price | Some parts were useful and some were not
        Delivery | Price | Customer service | The website | Opening hours | Parking | Account settings | Payment methods
        Mobile app | Staff | Room size | Order tracking | Training | Food and drink | Exchange rates | Communication
        My flight left at six | The visit lasted an hour | I saw the dentist on Friday | There are four sizes
        The building has three floors | My son uses it for school | I am retired | The walls are painted white
        We sat by the window | They sell coffee and tea | I returned it by post | The nurse took my blood pressure
    """,
    "positive": """
        Quick checkout | Fast shipping | Fair prices | Low fees | Good value | Plenty of choice | Spotless | Reliable
        It arrived a day early | They answered within minutes | My problem was solved on the first call
        The money was back in my account the next day | Setting it up took two minutes | It saves me hours every week
        It has never crashed | No hidden costs | No complaints | Never had a problem | No waiting at all | No adverts
        Not bad at all | Could not be happier | Can't fault it | Better than I expected | Would buy again | Five stars
        The charge lasts all week | Fits perfectly | Sturdy and well made | Runs smoothly | Does exactly what I need
        The bed was comfortable | Quiet and clean | Close to everything | Generous portions | Fresh ingredients
        My colleagues are supportive | Flexible hours | I feel valued | Lots of room to grow | I learned a lot
        The tutor made it interesting | Clear instructions | The trains run on time | The park is well kept
        The new layout is much cleaner | I like the reminders | Handy | Convenient | Affordable | Cheaper than the rest
        Good | Great | Love it | Thanks | Keep it up | Helpful advisers | Smooth booking | Always in stock
        They wrote back straight away | The repair was done the same day | I was reimbursed promptly | Loads instantly
        It never lets me down | They are never late | No glitches so far | Crisp sound | Lightweight and compact
        No delays | No bugs | No crashes | No lag | No hassle | No fuss | No issues | No problems | No mistakes
        No wait | No queue at the till | No queuing | No lines | No crowds | No waiting around | No long waits
        No extra charges | No monthly fees | No surprise fees | No booking fee | No nasty surprises | No spam | No ads
        No error messages | No billing errors | No downtime | No leaks | No pain | No noise | No pressure | No stress
        There were no delays | There are no extra fees | There was no queue | Never any trouble | Zero fees | No faults
        Never any queues | I did not have to wait | Without any errors | No paperwork | No damage | No interruptions
        Works without a connection | Works on all my devices | Works abroad | Works every time | It just works
        Usable offline | Maps work offline too | Syncs automatically | Runs on old phones | Works out of the box
    """,
}
# An answer of emoji alone reaches the model as their names.
_EMOJI: dict[Sentiment, str] = {
    "negative": "👎😡😠🤬😞😢😭😤🙄😒🤮💩💔☹🙁😩",
    "neutral": "😐😶🤔🤷👀📦📱🚗",
    "positive": "👍😀😃😊🙂😍🥰❤💯🎉👏🙌👌⭐🔥🙏",
}


def examples() -> list[tuple[str, Sentiment]]:
    texts = [
        (text, label) for label, lines in _FEEDBACK.items() for text in lines.strip().replace("\n", "|").split("|")
    ]
    names = [(unicodedata.name(emoji).lower(), label) for label, emojis in _EMOJI.items() for emoji in emojis]
    return [(text.strip(), label) for text, label in sorted(texts + names, key=lambda example: example[1])]
