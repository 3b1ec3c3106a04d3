"""Model-written surveys of a few answers. A line is a topic, and a blank line ends a survey.

The constants were chosen on the first two sets, and not on those named UNSEEN.
"""

import numpy as np
import pytest

from coatcheck.workloads.text.encoding.encoder import load_encoder
from coatcheck.workloads.text.topics.clustering import cluster
from coatcheck.workloads.text.topics.linkage import ONE_OFF
from coatcheck.workloads.text.topics.subjects import subject_vectors

_THREE_TOPICS = """
The food was cold | My meal arrived lukewarm | Cold soup and cold chips
The waiters were rude | Our server was impolite | Rude staff at the table
The music was too loud | Too noisy to talk | Very loud dining room

The lectures are dull | Boring lectures | The lecturer sends me to sleep
The exams are too hard | The final test was very difficult | Exam questions were impossible
The library closes too early | Longer library hours please | The library is shut on Sundays

Trains are always late | My train was delayed again | Constant delays on this line
Tickets are too expensive | Fares keep going up | The ticket price is too high
The carriages are dirty | Litter on the seats | Filthy toilets on board

The gym is overcrowded | Too many people at peak times | It is always packed
Machines are often broken | The treadmills are out of order | Faulty equipment never gets fixed
The showers are cold | No hot water in the showers | Freezing water in the changing rooms

The nurses were kind | Caring nursing staff | Lovely, gentle nurses
I waited four hours | The wait was far too long | Long waiting times
Hospital food is bland | The meals were tasteless | Awful food on the ward

The bed was uncomfortable | Hard mattress | Lumpy pillows and a sagging bed
The wifi kept dropping | Slow internet | Could not connect to the wifi
Check-in took ages | Long queue at reception | Slow check-in

My salary is too low | We are underpaid | Pay is below the market
Too many meetings | Meetings take up my whole day | Endless pointless calls and meetings
No chance of promotion | No career path | Little room to advance

The screen is too dim | Display is hard to see in sunlight | Poor screen brightness
The battery drains quickly | Short battery life | Needs charging twice a day
The speakers sound tinny | Poor audio quality | The sound is muffled

My luggage was lost | They lost my suitcase | My bag never arrived
No legroom | The seats are cramped | Very tight seating
The flight was delayed | We took off three hours late | Late departure

Bins are not collected | Missed rubbish collection | The garbage truck skipped our street
Potholes everywhere | The roads need repair | Road surfaces are terrible
We need more playgrounds | Nowhere for children to play | The play area is too small

I cannot log in | Login keeps failing | My password is never accepted
Search results are irrelevant | The search finds nothing | Search is useless
Too many notifications | Constant alerts | Stop sending push notifications

The rent is too high | Rent went up again | I cannot afford the rent
Repairs take months | The landlord never fixes anything | Slow maintenance
Noisy neighbours | Loud parties next door | I hear the neighbours all night

The plot is predictable | Weak storyline | The story made no sense
The acting was superb | Great performances | A brilliant cast
Beautiful soundtrack | Loved the music | The score is wonderful

The shoes are too tight | They run a size small | Too narrow for my feet
The sole came off | Fell apart in a month | The stitching came undone
The colour is not as pictured | Wrong shade of blue | Colour differs from the photo

The coffee is excellent | Great espresso | Best latte in town
The cakes are stale | Dry pastries | The croissants were old
Not enough tables | Nowhere to sit | More seating needed

My claim was rejected | They denied my claim | Claim refused without a reason
Premiums are too high | My premium doubled | The policy costs too much
I was on hold for an hour | Nobody answers the phone | Long waits on the phone line

Too many bugs in the game | The game is full of glitches | Buggy since the last patch
The graphics are stunning | Beautiful visuals | Gorgeous art style
Too many cheaters | Hackers ruin every match | Cheating is out of control

The fruit was rotten | Mouldy vegetables | The produce is not fresh
Long checkout queues | Not enough tills open | Slow lines at the checkout
The car park is full | Hard to park | Too few parking spaces

The teachers are supportive | Great teaching staff | My son's teacher is wonderful
Too much homework | Homework takes all evening | Less homework please
Bullying is ignored | My child was bullied | Bullies go unpunished

The exhibits were fascinating | Wonderful collection | Really interesting displays
Entry is expensive | Admission costs too much | Overpriced tickets
The signs are confusing | We kept getting lost | Poor signage

The engine is noisy | Loud engine | The motor rattles
It uses too much fuel | Poor mileage | Bad fuel economy
The boot is tiny | Little luggage space | Not enough room in the trunk

The talks were inspiring | Excellent speakers | Great keynote
The venue was freezing | The hall was too cold | Air conditioning was too strong
Lunch ran out | Not enough food | The catering was poor

My bill was wrong | I was overcharged | Mistakes on my invoice
The signal is weak | Poor coverage | No reception at home
The engineer never came | The technician missed the appointment | Nobody turned up to install it

The dentist was gentle | Painless treatment | It did not hurt at all
Hard to book an appointment | No appointments for weeks | Booking a slot is difficult
The receptionist was rude | Unfriendly front desk | Reception staff were abrupt
"""

_ONE_TOPIC = """
The food was cold | My meal arrived lukewarm | Cold soup | Dinner was not hot | Stone cold chips | Dishes came out tepid

The waiters were rude | Our server was impolite | Rude staff | Unfriendly service | The waitress snapped at us
The staff have a bad attitude

The lectures are dull | Boring classes | The lecturer sends me to sleep | Tedious lessons | Lectures are not engaging
The teaching is monotonous

I cannot log in | Login keeps failing | My password is never accepted | Unable to sign in | Locked out of my account
Sign-in does not work

The wifi kept dropping | Slow internet | Could not connect to the wifi | Poor connection | The network is unreliable
Weak wireless signal

I waited four hours | The wait was far too long | Long waiting times | It took ages to be seen | Endless queue
We were kept waiting

Easy to use | Very intuitive | Simple interface | User friendly | Easy to navigate | Straightforward to operate

Too many ads | Constant adverts | The advertising is annoying | Ads after every level | Too many commercials
Pop-up ads everywhere

The bed was uncomfortable | Hard mattress | Lumpy bed | The mattress sagged | My back hurt from the bed
Bad pillows and mattress

No legroom | The seats are cramped | Very tight seating | Not enough space for my legs | Narrow seats
My knees touched the seat in front

It broke in a week | Fell apart quickly | Poor build quality | Cheaply made | Not durable | It snapped on first use

The nurses were kind | Caring staff | Lovely, gentle nurses | Everyone was compassionate | Staff treated me kindly
Friendly and caring team

Too much work | My workload is too heavy | I am overworked | Too many tasks for one person | We are stretched too thin
The workload is unmanageable

The instructions are unclear | Confusing manual | The guide is hard to follow | Poor documentation
I could not understand the directions | The instructions make no sense

The streets are dirty | Litter everywhere | Rubbish on the pavements | Too much trash in town | Streets need cleaning
Garbage all over the road

Great value | Good price | Very affordable | Worth the money | Cheap for what you get | Reasonably priced
"""

_UNSEEN_THREE_TOPICS = """
The pool was freezing | Water in the pool is too cold | Heat the swimming pool
The lockers are broken | My locker would not lock | Not enough working lockers
Lessons are good fun | My daughter loves her swimming class | Great instructor for the lessons

The bus never comes on time | Buses run late every day | I waited 40 minutes for the 12
Drivers are grumpy | The driver shouted at me | Unfriendly bus drivers
Fares are steep | A day ticket costs too much | The pass is unaffordable

Onboarding was chaotic | Nobody trained me in my first week | New starters get no induction
My laptop is ancient | We need faster computers | The IT equipment is outdated
I like working from home | Remote work is a big plus | Keep the hybrid policy

The vet was gentle with our dog | They are so good with animals | Our cat was well looked after
The bill was a shock | Treatment is very costly | Fees have doubled
Nowhere to park nearby | The car park is tiny | Parking is difficult

Subtitles are out of sync | The captions lag | No subtitles on many shows
It buffers all the time | The stream keeps freezing | Playback stutters
Nothing good to watch | The catalogue is thin | Too few new films

The pitch was muddy | Our tent spot was waterlogged | Boggy ground to camp on
Toilets were filthy | The shower block smelled | Dirty washrooms
Beautiful views | Stunning scenery | Lovely view over the lake

The form is too long | Too many questions to fill in | The application takes hours
The website crashed | The site kept timing out | Pages would not load
The adviser was helpful | A kind lady talked me through it | Good help on the phone

The pizza was burnt | Charred crust | Overcooked pizza
It arrived an hour late | Slow delivery | The rider took forever
They forgot my drink | Items were missing | Half the order was not in the bag

The zip broke | Zipper gets stuck | The zip came off the track
Keeps me warm | Very cosy in winter | Warm even in snow
Lots of pockets | Handy inside pocket | The pockets are roomy

Books are always on loan | Too few copies of textbooks | The book I need is never available
The study rooms are noisy | People talk on the silent floor | Too loud to concentrate
Printing is expensive | The printers charge too much | Copies cost a fortune

The alarm goes off by itself | False alarms at night | The siren sounds for no reason
Installation was easy | Set it up in ten minutes | Simple to fit
The subscription is a rip-off | Monthly fee is too high | You must pay each month to use it

The guide knew everything | Very knowledgeable tour guide | Our guide told great stories
Too much walking | My feet hurt by the end | The walk was exhausting
The group was too big | Forty people is too many | Overcrowded tour
"""

_UNSEEN_ONE_TOPIC = """
The battery is poor | Battery life is terrible | The battery runs out quickly | It does not hold a charge
The battery barely lasts a day | I am always recharging it

The battery is weak | Bad battery | Battery drains too fast | Dies after a few hours | Needs charging constantly
The battery does not last

The screen is too dark | Dim display | I can hardly see the screen outdoors | Brightness is too low
The display is not bright enough | Screen looks dull in daylight

The portions are tiny | Not enough food on the plate | Small servings | I left hungry | Very mean portions
The meals are too small

Nobody answers the phone | My calls go unanswered | I can never get through | The line is always busy
The phone just rings out | Impossible to reach them by phone

The lift is always broken | Elevator out of order | The lift does not work | Fix the elevators
The lifts keep breaking down | Had to take the stairs as the lift was faulty

The app is slow | It takes ages to load | Very laggy | Sluggish app | Everything loads slowly | The app lags badly

Great teachers | The tutors are excellent | Wonderful teaching | My instructor was brilliant | Inspiring lecturers
The teaching staff are superb

The room smelled | Bad odour in the bedroom | It stank of smoke | Musty smell | Horrible stench in our room
The room reeked

I was charged twice | Double billing | They took the payment two times | Duplicate charge on my card
Billed twice for one order | The same payment went out again

The office is too cold | It is freezing at my desk | Turn up the heating | Chilly workplace | The heating never works
We wear coats indoors

Returns are a hassle | Hard to send things back | The return process is complicated | Returning an item took weeks
Difficult returns | They make it awkward to return goods
"""


def _surveys(text):
    return [[line.split(" | ") for line in survey.splitlines()] for survey in text.strip().split("\n\n")]


THREE_TOPICS = _surveys(_THREE_TOPICS)
UNSEEN_THREE_TOPICS = _surveys(_UNSEEN_THREE_TOPICS)
ONE_TOPIC, UNSEEN_ONE_TOPIC = (
    [[[text for line in survey for text in line]] for survey in _surveys(text)]
    for text in (_ONE_TOPIC, _UNSEEN_ONE_TOPIC)
)


def clusters_of(topics, model_dir):
    texts = sorted(text for topic in topics for text in topic)
    encoder, ones = load_encoder(model_dir), np.ones(len(texts), int)
    labels = cluster(subject_vectors(encoder.encode(texts).vectors, encoder), texts, ones, 0 * ones)
    return sorted(np.array(texts)[labels == label].tolist() for label in set(labels) - {ONE_OFF})


@pytest.mark.parametrize(
    ("surveys", "right_number", "exact"),
    [(THREE_TOPICS, 20, 13), (UNSEEN_THREE_TOPICS, 10, 6)],
    ids=["tuned on", "unseen"],
)
def test_most_surveys_of_three_topics_in_nine_answers_give_those_topics(model_dir, surveys, right_number, exact):
    found = [(clusters_of(topics, model_dir), sorted(map(sorted, topics))) for topics in surveys]
    assert sum(len(clusters) == 3 for clusters, _ in found) >= right_number
    assert sum(clusters == topics for clusters, topics in found) >= exact


@pytest.mark.parametrize(("surveys", "right"), [(ONE_TOPIC, 16), (UNSEEN_ONE_TOPIC, 10)], ids=["tuned on", "unseen"])
def test_six_paraphrases_are_one_cluster(model_dir, surveys, right):
    assert sum(clusters_of(topics, model_dir) == [sorted(topics[0])] for topics in surveys) >= right
